# shellcheck shell=bash
# Turns the series of runs.sh into rows of Markdown, and notes missed targets in the file "missed".

# each SERIES MODE EXPRESSION prints its value in each round.
each() {
  local files=("$1.$2") line
  [[ ! -f $1.plain ]] || files+=("$1.plain")
  paste -d';' "${files[@]}" | while read -r line; do awk "BEGIN { $line; print ($3) }"; done
}

# middle SERIES MODE EXPRESSION prints the median alone.
middle() { each "$@" | median %.6f | cut -d' ' -f1; }

# ratio SERIES EXPRESSION. With nothing to divide by, hotseam cannot be the lower.
ratio() {
  paste <(each "$1" hotseam "$2") <(each "$1" peer "$2") | awk '{ print ($2 > 0 ? $1 / $2 : 999) }' | median %.3f
}

# expect WHAT FIGURE CONDITION, as in: expect time '0.4 (0.3 to 0.5)' '<= 0.5'
expect() {
  (($(calculate "${2%% *} $3"))) || echo "$1 is ${2%% *}, not $3" >>missed
}

# expect_alike SERIES COUNT: a profiler that takes fewer samples would look cheaper.
expect_alike() {
  local figure
  figure=$(ratio "$1" "$2")
  expect "in $1, the ratio of the two profilers' $2" "$figure" '>= 0.75'
  expect "in $1, the ratio of the two profilers' $2" "$figure" '<= 1.33'
}

heading() {
  printf '\n| %s | hotseam | async-profiler | Ratio | Target |\n|---|---|---|---|---|\n' "$1"
}

# row TITLE SERIES EXPRESSION FORMAT [CONDITION_ON_THE_RATIO]
row() {
  local figure
  figure=$(ratio "$2" "$3")
  [[ -z ${5:-} ]] || expect "the ratio for '$1'" "$figure" "$5"
  [[ $figure != 999* ]] || figure=
  echo "| $1 | $(each "$2" hotseam "$3" | median "$4") | $(each "$2" peer "$3" | median "$4") | $figure | ${5:-} |"
}

# own_row TITLE SERIES EXPRESSION FORMAT [CONDITION] is for what only hotseam has, or must meet.
own_row() {
  local figure
  figure=$(each "$2" hotseam "$3" | median "$4")
  [[ -z ${5:-} ]] || expect "'$1'" "$figure" "$5"
  echo "| $1 | $figure | | | ${5:-} |"
}

# between SERIES OTHER_SERIES MODE EXPRESSION OPERATOR FORMAT relates two series, round by round.
between() {
  paste <(each "$1" "$3" "$4") <(each "$2" "$3" "$4") | awk "{ print \$1 $5 \$2 }" | median "$6"
}
