#!/usr/bin/env bash
# check_includes.sh ROOT: fails on an include that goes against the layers, and prints each.
set -euo pipefail
cd "$1"

declare -A may_include=(
  [base]=""
  [unwind]="base"
  [hotspot]="base unwind"
  [recording]="base"
  [symbols]="base"
  [output]="base recording symbols"
  [agent]="base unwind hotspot recording"
  [cli]="base unwind hotspot recording symbols output"
)
unrestricted=" tests jtreg bench "

status=0
complain() {
  echo "$*"
  status=1
}

check_include() {
  local folder=$1 place=$2 bracket=$3 path=$4 target=${4%%/*}
  if [[ /$path == */../* || /$path == */./* || ($bracket == '"' && $path != */*) ]]; then
    complain "$place: write $path from the root of the project"
  elif [[ -v may_include[$target] || $unrestricted == *" $target "* ]]; then
    [[ " $folder ${may_include[$folder]} " == *" $target "* ]] || complain "$place: $folder/ may not include $path"
  fi
}

include='^([^:]+:[0-9]+):\s*#\s*include\s*(["<])([^">]+)'
checked=0
for folder in */; do
  folder=${folder%/}
  [[ $unrestricted != *" $folder "* && $folder != node_modules && ! -e $folder/CMakeCache.txt ]] || continue
  while IFS= read -r line; do
    [[ $line =~ $include ]] || continue
    if [[ ! -v may_include[$folder] ]]; then
      complain "$folder/ has no layer; give it one in ${0##*/}"
      break
    fi
    check_include "$folder" "${BASH_REMATCH[@]:1}"
    checked=$((checked + 1))
  done < <(grep -rnE --include='*.[ch]pp' --include='*.[chS]' '^\s*#\s*include' "$folder")
done
((checked > 0)) || complain "no includes found under $1"
exit "$status"
