# shellcheck shell=bash
# The sections of scripts/bench on the whole process's CPU time. Whole runs differ by more than a profiler adds at the
# default interval, so the targets are held against a sum of parts, each measured where it stands out of the noise.
: "${rounds:?}" "${few_rounds:?}" "${fewest_rounds:?}" "${many_rounds:?}" "${javac_heap:?}" "${handler_time:?}"

# add_to_series SERIES MODE ASSIGNMENTS gives every round a figure that was measured elsewhere.
add_to_series() { sed -i "s|\$|; $3|" "$1.$2"; }

# account TITLE SERIES SERIES_AT_1MS
account() {
  local mode start_and_stop delivery
  for mode in hotseam peer; do
    start_and_stop=$(middle empty "$mode" 'cpu - plain_cpu')
    # What a run with a signal every 100 us costs beyond all that is known.
    delivery=$(middle chain-100us "$mode" "(cpu - plain_cpu - $start_and_stop - own_cpu) / calls - mean / 1e3")
    add_to_series "$2" "$mode" "start_and_stop=$start_and_stop; delivery=($delivery > 0 ? $delivery : 0)"
    add_to_series "$2" "$mode" "hook_share=$(middle "$3" "$mode" 'hooks / samples')"
  done
  local percent='100 / plain_cpu' sum='(calls * (mean / 1e3 + delivery) + own_cpu + start_and_stop + hook_share * cpu)'
  heading "$1 at 10 ms, % of its $(middle "$2" plain plain_cpu | cut -d. -f1) ms of CPU time"
  row "The signal handler" "$2" "calls * mean / 1e3 * $percent" %.3f
  row "The kernel's timer and signal" "$2" "calls * delivery * $percent" %.3f
  row "The profiler's own threads" "$2" "own_cpu * $percent" %.3f
  row "Its hooks and JVMTI callbacks" "$2" "hook_share * cpu * $percent" %.3f
  row "Start and stop" "$2" "start_and_stop * $percent" %.3f
  row "$1: the sum" "$2" "$sum * $percent" %.2f '< 1'
  own_row "$1: the sum, in %" "$2" "$sum * $percent" %.2f '< 1'
  row "The sum without start and stop" "$2" "($sum - start_and_stop) * $percent" %.2f
  row "Whole runs compared, with async-profiler's output" "$2" "(cpu - plain_cpu) * $percent" %.1f
  own_row "Apart: the converter's process at exit, ms" "$2" convert_cpu %.0f
  row "Samples of the work" "$2" work %d
}

# The hooks' share comes from the profilers' own samples at 1 ms, since at 10 ms they would have too few.
section_work() {
  local name mode
  local -A title=([javac]=javac [server]='H2 under load')
  javac_series javac-hooks "$few_rounds" 'hotseam peer' 1ms cheapest "${javac_heap[@]}"
  server_series server-hooks "$few_rounds" 'hotseam peer' 1ms cheapest
  javac_series javac-work "$rounds" 'hotseam peer' 10ms jfr "${javac_heap[@]}"
  server_series server-work "$rounds" 'hotseam peer' 10ms jfr
  heading "Own work for a sample at 10 ms, as $(id -un), µs"
  for name in javac server; do
    for mode in hotseam peer; do
      add_to_series "$name-work" "$mode" "hook_share=$(middle "$name-hooks" "$mode" 'hooks / samples')"
    done
    row "${title[$name]}: the handler" "$name-work" "$handler_time" %.1f
    row "${title[$name]}: own threads" "$name-work" '1e3 * own_cpu / samples' %.1f
    row "${title[$name]}: hooks" "$name-work" '1e3 * hook_share * cpu / samples' %.1f
    row "${title[$name]}: all" "$name-work" "$handler_time + 1e3 * (own_cpu + hook_share * cpu) / samples" %.1f '<= 0.5'
  done
}

section_cpu() {
  empty_series "$many_rounds"
  cost_series chain-100us "$rounds" 100us cheapest 10 1 10 30000
  javac_at_1ms
  javac_series javac "$rounds" 'plain hotseam peer' 10ms cheapest "${javac_heap[@]}"
  server_series server-1ms "$fewest_rounds" 'hotseam peer' 1ms cheapest
  server_series server "$rounds" 'plain hotseam peer' 10ms cheapest
  account javac javac javac-1ms
  account "H2 under load" server server-1ms
}
