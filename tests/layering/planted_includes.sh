#!/usr/bin/env bash
# Shows that check_includes.sh can fail: plants one include at a time in a small tree that passes.
set -euo pipefail
check=$(dirname "$0")/check_includes.sh
tree=$(mktemp -d)
trap 'rm -rf "$tree"' EXIT

mkdir -p "$tree"/{base,hotspot/{x86_64,layout,odd},agent/{run,events/{lock,wall}},cli,extra}
printf '#include <sys/types.h>\n#include "unwind/a.hpp"\n#include "hotspot/b.hpp"\n' >"$tree/hotspot/fine.cpp"
"$check" "$tree"

expect_refusal() {
  local file=$1 line=$2 complaint=$3 report
  echo "$line" >"$tree/$file"
  if report=$("$check" "$tree") || [[ $report != *"$complaint"* ]]; then
    echo "'$line' in $file should fail with '$complaint', but gave: $report"
    exit 1
  fi
  rm "$tree/$file"
}

expect_refusal base/a.hpp '#include "unwind/a.hpp"' 'base/a.hpp:1: base/ may not include unwind/a.hpp'
expect_refusal hotspot/x86_64/a.cpp '#include "recording/a.hpp"' 'hotspot/ may not include'
expect_refusal agent/run/a.cpp ' # include <symbols/a.hpp>' 'agent/ may not include'
expect_refusal cli/a.cpp '#include "agent/a.hpp"' 'cli/ may not include'
expect_refusal cli/a.cpp '#include "tests/scratch_dir.hpp"' 'cli/ may not include'
expect_refusal agent/run/a.cpp '#include "base/../output/a.hpp"' 'from the root'
expect_refusal extra/a.cpp '#include "base/a.hpp"' 'extra/ has no layer'
expect_refusal hotspot/odd/a.cpp '#include "base/a.hpp"' 'hotspot/odd/ has no layer'
expect_refusal hotspot/layout/a.cpp '#include "hotspot/walk/a.hpp"' 'hotspot/layout/ may not include'
expect_refusal agent/events/lock/a.cpp '#include "agent/events/wall/a.hpp"' 'agent/events/lock/ may not include'
expect_refusal cli/a.cpp '#include "unwind/x86_64/a.hpp"' 'only arch.hpp'
