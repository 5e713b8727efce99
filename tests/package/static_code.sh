#!/usr/bin/env bash
# static_code.sh LINKER_MAP...: fails if a program has statically linked code whose licence would bind the program's.
set -euo pipefail

# The system's archives and objects that have been checked. Each has a linking exception in its source files.
allowed='^(libiberty\.a\((cp|rust)-demangle\.o\)|(libstdc\+\+|libgcc|libgcc_eh|libc_nonshared)\.a\(.*\))$'

for map; do
  # The project's own archives have relative paths, and the system's have absolute ones.
  members=$(grep -oE '(^|\s)/\S+\.a\([^)]+\)' "$map" | sed 's,.*/,,' | sort -u || true)
  if [[ -z $members ]]; then
    echo "FAILED: $map names none of the system's archives, so it cannot be checked" >&2
    exit 1
  fi
  if others=$(grep -vE "$allowed" <<<"$members"); then
    echo "FAILED: $map has code whose licence has not been checked for static linking: $others" >&2
    exit 1
  fi
done
