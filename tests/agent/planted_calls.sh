#!/usr/bin/env bash
# Shows that the build's check of the signal handlers refuses what they must not do, and names it.
# Usage: planted_calls.sh CMAKE C_COMPILER NM CHECK_SCRIPT
set -euo pipefail
cmake=$1 compiler=$2 nm=$3 script=$4
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

compile() {
  "$compiler" -x c -O2 -fPIC -fno-builtin -fno-stack-protector -c - -o "$work/$1.o" <<<"$2"
}

check() {
  compile planted "$1"
  "$cmake" -DNM="$nm" "-DOBJECTS=$work/planted.o|$work/helper.o" -P "$script" >"$work/log" 2>&1
}

refused() {
  if check "$2" || ! grep -qw "$1" "$work/log"; then
    echo "the check did not refuse $1" >&2
    cat "$work/log" >&2
    exit 1
  fi
}

compile helper 'int helper(void) { return 1; }'
if ! check 'int helper(void); void* memset(void*, int, unsigned long); void f(char* p) { memset(p, helper(), 99); }'; then
  cat "$work/log" >&2
  exit 1
fi
refused malloc 'void* malloc(unsigned long); void* f(void) { return malloc(1); }'
refused __tls_get_addr '__thread int n; int f(void) { return ++n; }'
refused pthread_mutex_lock '__attribute__((weak)) int pthread_mutex_lock(void*); int f(void* m) { return pthread_mutex_lock(m); }'
