# shellcheck shell=bash
# For the scripts here, which take BUILD_DIR JDK_HOME. They work in a scratch folder, and end what they started.
set -euo pipefail
hotseam=$(realpath "$1")/bin/hotseam
jdk=$(realpath "$2")
here=$(dirname "$(realpath "$0")")
scratch=$(mktemp -d /tmp/hotseam-test-XXXXXX)
started=()
litter=()
clean_up() {
  local one
  for one in "${started[@]}"; do
    # The pid of one that has ended may be somebody else's by now.
    if grep -qsF "HOTSEAM_TEST=$scratch" "/proc/$one/environ"; then kill -KILL "$one" || true; fi
  done
  rm -rf "$scratch" "${litter[@]}"
}
trap clean_up EXIT
export HOTSEAM_TEST=$scratch
export HOTSEAM_CACHE=${hotseam%/bin/*}/tests/cache
unset JAVA_TOOL_OPTIONS
cd "$scratch"
chmod 755 .

main=Waiter${scratch##*-}
sed "s/Waiter/$main/g" "$here/Waiter.java" >"$main.java"
"$jdk/bin/javac" -J-XX:TieredStopAtLevel=1 "$main.java"
chmod 644 "$main.class"

fail() {
  echo "FAILED: $*" >&2
  tail -n 20 ./*.log >&2
  exit 1
}

# await WHAT COMMAND...
await() {
  local what=$1 tries
  shift
  for ((tries = 0; tries < 1200; tries++)); do
    if "$@"; then return; fi
    sleep 0.05
  done
  fail "waited in vain for $what"
}

# spawn COMMAND... sets pid, and log to the file with its output. SIGQUIT ends it, unless it sees to that itself.
spawn() {
  log=$scratch/process${#started[@]}.log
  : >"$log"
  env --default-signal=QUIT,INT "$@" >>"$log" 2>&1 &
  pid=$!
  disown
  started+=("$pid")
}

# launch [VARIABLE=VALUE...] [WRAPPER...] JAVA [FLAG...] starts the subject.
launch() {
  spawn "$@" -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -cp "$scratch" "$main"
  await "the JVM" grep -q ready "$log"
}

has_ended() { [[ ! -e /proc/$1 ]] || grep -qs '^State:.Z' "/proc/$1/status"; }
end() {
  kill -KILL "$1"
  await "the end of $1" has_ended "$1"
  rm -f "/tmp/.java_pid$1"
}

# expect STATUS TEXT COMMAND...
expect() {
  local wanted=$1 text=$2 status=0
  shift 2
  timeout -s KILL 100 "$@" >said.log 2>&1 || status=$?
  ((status == wanted)) || fail "status $status, not $wanted: $*"
  grep -qF -- "$text" said.log || fail "no '$text' from: $*"
  echo "ok: $(tail -n 1 said.log | cut -c1-220)"
}

# A SIGQUIT is pending, or has ended the process, or made a JVM print its threads or start its listener.
check_no_signal() {
  local mask
  sleep 0.2
  has_ended "$pid" && fail "process $pid has ended"
  mask=$(awk '/^ShdPnd/ { print $2 }' "/proc/$pid/status")
  ((!(16#$mask & 4))) || fail "SIGQUIT is pending for $pid"
  if grep -q 'Full thread dump' "$log"; then fail "process $pid printed its threads"; fi
  if grep -qs 'Attach Listener' /proc/"$pid"/task/*/comm; then
    fail "process $pid started its listener"
  fi
}

# refused TEXT [WORD...]: hotseam start WORD..., or of $pid, fails and does not signal $pid.
refused() {
  local text=$1
  shift
  (($# > 0)) || set -- "$pid"
  expect 1 "$text" "$hotseam" start "$@"
  check_no_signal
}

has_samples() { grep -qs "$main.main;$main.burst" "$1"; }
