# shellcheck shell=bash
# What every installation must do. Sourcing it moves to a scratch folder; $build and $jdk must be set.

: "${build:?}" "${jdk:?}"
here=$(realpath "$(dirname "${BASH_SOURCE[0]}")")
scratch=$(realpath "$(mktemp -d)")
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit
export HOTSEAM_CACHE=$build/tests/cache
"$jdk/bin/javac" -d . "$here/Busy.java"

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

# check NAME PREFIX moves an installation elsewhere, and uses it there.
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
  grep -q libiberty "$prefix/share/doc/hotseam/docs/third-party.md" || fail "$1: the third-party notice is missing"
  # Small images of Debian leave out /usr/share/doc, but keep these.
  cmp /usr/share/doc/libcli11-dev/copyright "$prefix/share/doc/hotseam/third-party/libcli11-dev.txt" ||
    fail "$1: the licence of CLI11 is missing"
}
