#!/usr/bin/env bash
# packages.sh BUILD_DIR JDK_HOME: what cmake --install, the tarball and the .deb hold does the main job, somewhere else.
set -euo pipefail

build=$1
jdk=$2
here=$(realpath "$(dirname "$0")")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export HOTSEAM_CACHE=$build/tests/cache

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# offers PREFIX WORD... prints what bash completes the last word to.
offers() {
  # shellcheck disable=SC2016 # for the inner shell
  bash -c 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _hotseam; echo "${COMPREPLY[*]}"' \
    "$1/share/bash-completion/completions/hotseam" hotseam "${@:2}"
}

check() {
  local prefix="$scratch/moved $1" java=(-cp "$scratch" Busy)
  mv "$2" "$prefix"
  timeout -s KILL 200 "$prefix/bin/hotseam" run -f "$1.collapsed" -- "$jdk/bin/java" "${java[@]}"
  grep -q 'Busy.main;Busy.compute' "$1.collapsed" || fail "$1: hotseam run gave no stack of the program"
  # With no PATH, the agent must find the command line beside itself.
  timeout -s KILL 200 env PATH=/nowhere "$jdk/bin/java" "-agentpath:$prefix/lib/libhotseam.so=file=$1.html" "${java[@]}"
  grep -q 'Busy.compute' "$1.html" || fail "$1: the agent gave no page of the program"

  groff -man -ww -Tascii -P-cbou "$prefix/share/man/man1/hotseam.1" >manual 2>warnings
  [[ ! -s warnings ]] || fail "$1: the man page: $(cat warnings)"
  for text in 'hotseam diff' '-f, --file FILE' 'jstackdepth=N'; do
    grep -qF -e "$text" manual || fail "$1: the man page lacks '$text'"
  done
  local offered
  offered=$(offers "$prefix" con; offers "$prefix" convert --sou; offers "$prefix" run -e al; offers "$prefix" run -- java -)
  [[ $offered == $'convert\n--source\nalloc' ]] || fail "$1: bash completes to: $offered"
  [[ -s $prefix/share/doc/hotseam/docs/options.md ]] || fail "$1: the manual is missing"
}

"$jdk/bin/javac" -d . "$here/Busy.java"
cmake --install "$build" --prefix installed >/dev/null
check install installed

cpack --config "$build/CPackConfig.cmake" -B packages
tar -xzf packages/hotseam-*.tar.gz
check tarball hotseam-*-linux-x86_64

dpkg-deb --extract packages/hotseam_*.deb root
check deb root/usr
depends=$(dpkg-deb --field packages/hotseam_*.deb Depends)
[[ $depends == *libdw1* && $depends == *libunwind8* ]] || fail "the .deb depends on: $depends"
