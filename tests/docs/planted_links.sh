#!/usr/bin/env bash
# Shows that check_links.sh can fail: plants one mistake at a time in a small tree that passes.
set -euo pipefail
check=$(dirname "$0")/check_links.sh
tree=$(mktemp -d)
trap 'rm -rf "$tree"' EXIT
tick='`'

mkdir "$tree"/{docs,base}
touch "$tree/base/a.hpp"
printf '%s\n' "# A frame's values" "$tick$tick$tick" '# Code' "$tick$tick$tick" >"$tree/docs/a.md"
echo "[a](docs/a.md#a-frames-values), ${tick}base/a.hpp$tick and ${tick}java/util/HashMap$tick" >"$tree/README.md"
"$check" "$tree"

expect_refusal() {
  local line=$1 complaint=$2 report
  echo "$line" >"$tree/docs/b.md"
  if report=$("$check" "$tree") || [[ $report != *"$complaint"* ]]; then
    echo "'$line' should fail with '$complaint', but gave: $report"
    exit 1
  fi
}

expect_refusal '[a](README.md)' 'docs/b.md: the link README.md leads to no file'
expect_refusal '[a](a.md#values)' 'leads to no heading'
expect_refusal '[a](a.md#code)' 'leads to no heading'
expect_refusal '[a](#a-frames-values)' 'leads to no heading'
expect_refusal "${tick}base/b.hpp$tick" 'the path base/b.hpp does not exist'
