#!/usr/bin/env bash
# check_links.sh SOURCE_DIR: in every Markdown file, each relative link and its anchor must resolve, and each path in
# backticks that begins with a folder of the project must exist.
set -euo pipefail
export LC_ALL=C
cd "$1"
status=0

complain() {
  echo "$1"
  status=1
}

without_code_blocks() {
  awk '/^```/ { fenced = !fenced; next } !fenced' "$1"
}

# As GitHub makes them from the headings.
anchors_of() {
  without_code_blocks "$1" | sed -nE 's/^#+ +//p' | tr '[:upper:]' '[:lower:]' | sed -E 's/[^a-z0-9 _-]//g; s/ /-/g'
}

check_link() {
  local page=$1 link=$2 file=${2%%#*} target=$1
  [[ -z $file ]] || target=$(dirname "$page")/$file
  if [[ ! -e $target ]]; then
    complain "$page: the link $link leads to no file"
  elif [[ $link == *'#'* ]] && ! grep -qxF -e "${link#*#}" <<<"$(anchors_of "$target")"; then
    complain "$page: the link $link leads to no heading"
  fi
}

check_path() {
  local page=$1 path=$2 folder=${2%%/*}
  # A part in capitals, as in tests/FOLDER/, stands for any name.
  [[ -d $folder && $folder != build* && ! $path =~ /[A-Z]+(/|$) ]] || return 0
  # These are the JDK's classes.
  [[ ! $path =~ ^java/(lang|util)/ ]] || return 0
  [[ -e $path ]] || complain "$page: the path $path does not exist"
}

mapfile -t pages < <(find . \( -name node_modules -o -name '.?*' -o -path './build*' \) -prune -o -name '*.md' -printf '%P\n')
((${#pages[@]} > 0)) || complain "$1 has no Markdown file"
for page in "${pages[@]}"; do
  text=$(without_code_blocks "$page")
  while read -r link; do
    [[ $link == *://* ]] || check_link "$page" "$link"
  done < <(grep -oP '\]\(\K[^) ]+(?=\))' <<<"$text")
  while read -r path; do
    check_path "$page" "$path"
  done < <(grep -oP '\x60\K[a-z]+/[\w./-]*(?=[\x60 ])' <<<"$text")
done
exit "$status"
