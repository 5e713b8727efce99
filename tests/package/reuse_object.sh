#!/usr/bin/env bash
# reuse_object.sh SOURCE_DIR BUILD_DIR SCRATCH COMPILER ARGUMENT...: the compiler's launcher for clone.sh.
# It copies an object of the build under test if that came from the same command and the same files, and else compiles.
# ccache could do so only if the build under test gave up the absolute paths in its DWARF.
set -euo pipefail
export LC_ALL=C

source=$1
build=$2
scratch=$3
clone=$scratch/hotseam
shift 3
object=${*: -3:1} # a command ends in: -o OBJECT -c FILE

# Prints a text of the clone's with the paths of the build under test.
as_tested() {
  local text=${1//"$clone/build"/"$build"}
  printf '%s\n' "${text//"$clone"/"$source"}"
}

is_the_same() {
  local inputs input tested=() cloned=()
  grep -qF -e "$(as_tested "$*" | tr -d '\\"')" "$scratch/commands.txt" || return
  inputs=$(awk -v object="$object:" '/^[^ ]/ { is_ours = $1 == object && /\(VALID\)/; next } is_ours' "$scratch/inputs.txt")
  [[ -n $inputs ]] || return
  while read -r input; do
    [[ $input == /* ]] || input=$build/$input
    [[ ! $input -nt $build/$object ]] || return
    tested+=("$input")
    case $input in
      "$build"/*) cloned+=("$clone/build${input#"$build"}") ;;
      "$source"/*) cloned+=("$clone${input#"$source"}") ;;
      *) cloned+=("$input") ;;
    esac
    [[ -f ${cloned[-1]} ]] || return
  done <<<"$inputs"
  [[ $(as_tested "$(cat "${cloned[@]}")") == "$(cat "${tested[@]}")" ]]
}

if is_the_same "$@" && cp "$build/$object" "$object"; then
  echo "$object" >>"$scratch/reused"
else
  echo "$object" >>"$scratch/compiled"
  exec "$@"
fi
