# shellcheck shell=bash
# What the tests of this folder share. Sourcing it moves to a scratch folder. Run scripts/dist first.
# shellcheck disable=SC2154 # scripts/cross.sh sets dist_dir

# shellcheck source=scripts/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../scripts/common.sh"
source scripts/cross.sh
source scripts/jdks.sh

here=$PWD/tests/platforms
scratch=$(realpath "$(mktemp -d)")
started=()
trap 'kill "${started[@]}" 2>/dev/null || true; wait; rm -rf "$scratch"' EXIT
ulimit -c 0
export HOTSEAM_CACHE=$scratch/cache

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# unpack PROCESSOR FOLDER
unpack() {
  mkdir -p "$2"
  tar -xzf "$dist_dir"/hotseam-*-linux-"$1".tar.gz --strip-components=1 -C "$2" || fail "run scripts/dist $1 first"
}

# build_subject FOLDER COMPILER...
build_subject() {
  local jdk
  jdk=$(jdk_home 8)
  mkdir -p "$1"
  "${@:2}" -O2 -g -Wall -Wextra -Werror -shared -fPIC -pthread -I"$jdk/include" -I"$jdk/include/linux" \
    -o "$1/libsubject.so" "$here/subject.c"
  "$jdk/bin/javac" -d "$1" "$here/Subject.java"
}

# at FUNCTION NAME prints the frame at the line of subject.c that has this name, as a pattern.
at() {
  echo "$1 \(subject.c:$(grep -n "// line: $2\$" "$here/subject.c" | cut -d: -f1)\)"
}

hot_path="Subject.main \(Subject.java:[0-9]+\);Subject.spin;$(at Java_Subject_spin entry);$(at spin spin);$(at scramble hot)"

# sum_of FILE PATTERN adds up the collapsed stacks that match.
sum_of() {
  { grep -E "$2" "$1" || true; } | awk '{ sum += $NF } END { printf "%.0f\n", sum }'
}

# expect_near WHAT MEASURED TRUTH allows 10%.
expect_near() {
  echo "$1: $2 for $3"
  ((${3:-0} > 0 && $2 * 10 >= $3 * 9 && $2 * 10 <= $3 * 11)) || fail "$1 is off by more than 10%"
}

# check_profile WHAT OUTPUT RECORDING COMMAND...: compares a recording of Subject with what that has printed.
check_profile() {
  local what=$1 output=$2 recording=$3 hotseam=("${@:4}")
  "${hotseam[@]}" convert "$recording" -e cpu --total --lines --collapsed -f - >cpu.txt 2>/dev/null
  "${hotseam[@]}" convert "$recording" -e nativemem --live --total --collapsed -f - >leaks.txt 2>/dev/null
  expect_near "$what, ms from Java to the inlined line" $(($(sum_of cpu.txt "$hot_path") / 1000000)) \
    "$(sed -n 's/^java //p' "$output")"
  expect_near "$what, ms on a native thread" $(($(sum_of cpu.txt "native_thread [^;]*;$(at spin spin)") / 1000000)) \
    "$(sed -n 's/^native //p' "$output")"
  expect_near "$what, bytes leaked" "$(sum_of leaks.txt 'Subject.leak;Java_Subject_leak')" \
    "$(sed -n 's/^leaked //p' "$output")"
}

# check_vdso FILE takes the stacks of "Subject clock", with their libraries.
check_vdso() {
  (($(sum_of "$1" '^[^[].*Subject.main;.*vdso') >= 5)) || fail "no whole stacks in the vDSO: $(cat "$1")"
}

# await FILE TEXT
await() {
  local i
  for ((i = 0; i < 600; ++i)); do
    ! grep -qF "$2" "$1" || return 0
    sleep 0.1
  done
  fail "no '$2' in: $(cat "$1")"
}
