#!/usr/bin/env bash
# check_includes.sh ROOT [LAYERS]: fails on an include that goes against layers.txt, and prints each.
set -euo pipefail
layers=$(realpath "${2:-$(dirname "$0")/layers.txt}")
cd "$1"

declare -A may_include rank
while IFS=':|' read -r folder others parts; do
  [[ $folder != '#'* ]] || continue
  may_include[$folder]=" $others "
  level=0
  for group in $parts; do
    for part in ${group//+/ }; do rank[$folder/$part]=$level; done
    level=$((level + 1))
  done
done <"$layers"
unrestricted=" tests jtreg bench "

status=0
complain() {
  echo "$*"
  status=1
}

# Sets `part` to the nearest listed subfolder that holds the file, or to nothing.
find_part() {
  part=${1%/*}
  [[ $part == */* ]] || part+=/.
  while [[ ! -v rank[$part] && $part == */* ]]; do part=${part%/*}; done
  [[ $part == */* ]] || part=
}

check_include() {
  local file=$1 place=$1:$2 bracket=$3 path=$4 part own
  local folder=${file%%/*} target=${path%%/*}
  find_part "$file"
  own=$part
  if [[ -z $own ]]; then
    complain "${file%/*}/ has no layer; give it one in layers.txt"
  elif [[ /$path == */../* || /$path == */./* || ($bracket == '"' && $path != */*) ]]; then
    complain "$place: write $path from the root of the project"
  elif [[ $path =~ /(x86_64|aarch64)/ && $file != "$target"/arch.hpp && ${file%/*} != "${path%/*}" ]]; then
    complain "$place: only arch.hpp may name a processor's folder"
  elif [[ $target == "$folder" ]]; then
    find_part "$path"
    [[ $part == "$own" || (-n $part && ${rank[$part]} -lt ${rank[$own]}) ]] || complain "$place: $own/ may not include $path"
  elif [[ -v may_include[$target] || $unrestricted == *" $target "* ]]; then
    [[ ${may_include[$folder]} == *" $target "* ]] || complain "$place: $folder/ may not include $path"
  fi
}

include='^([^:]+):([0-9]+):\s*#\s*include\s*(["<])([^">]+)'
checked=0
for folder in */; do
  [[ $unrestricted != *" ${folder%/} "* && $folder != node_modules/ && ! -e $folder/CMakeCache.txt ]] || continue
  while IFS= read -r line; do
    [[ $line =~ $include ]] || continue
    check_include "${BASH_REMATCH[@]:1}"
    checked=$((checked + 1))
  done < <(grep -rnE --include='*.[ch]pp' --include='*.[chS]' '^\s*#\s*include' "${folder%/}")
done
((checked > 0)) || complain "no includes found under $1"
exit "$status"
