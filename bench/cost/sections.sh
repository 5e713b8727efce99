# shellcheck shell=bash
# The sections of scripts/bench, but for that on CPU time.
: "${rounds:?}" "${fixed_heap:?}"

# What varies little needs fewer rounds, and what is quick can have more.
few_rounds=$(((rounds + 1) / 2))
fewest_rounds=$(((rounds + 3) / 4))
many_rounds=$((rounds * 5))
half='<= 0.5'
# Not the mean call, which hotseam's ticks would lower: they return at once, unless the thread was in the kernel.
handler_time='calls * mean / samples'
javac_heap=(-XX:+UseG1GC -Xmx1g)

# FRAMES THREADS CLASSES STEPS, for about a second of work or ten.
declare -A shape=([base]='100 10 1000 20000' [depth]='1000 10 1000 20000' [threads]='100 100 1000 20000'
  [classes]='100 10 10000 20000' [length]='100 10 1000 200000')

shape_series() {
  local numbers
  read -ra numbers <<<"${shape[$1]}"
  cost_series "$1" "$few_rounds" 1ms jfr "${numbers[@]}"
}

javac_at_1ms() { javac_series javac-1ms "$rounds" 'hotseam peer' 1ms cheapest "${javac_heap[@]}"; }

section_handler() {
  cost_series chain "$rounds" 1ms cheapest 100 1 10 40000
  javac_at_1ms
  heading "In the signal handler at 1 ms, µs"
  local -A title=([chain]='100 compiled frames' [javac-1ms]=javac)
  local name
  for name in chain javac-1ms; do
    row "${title[$name]}: for a sample" "$name" "$handler_time" %.1f "$half"
    row "${title[$name]}: calls for a sample" "$name" 'calls / samples' %.2f
    row "${title[$name]}: calls left out as preempted, %" "$name" '100 * preempted / calls' %.1f
    row "${title[$name]}: samples of the work" "$name" work %d
  done
}

section_start() {
  empty_series "$many_rounds"
  heading "Added to an empty program of $(middle empty plain plain_elapsed | cut -d. -f1) ms"
  row "Elapsed time with the flame graph, ms" empty 'elapsed - plain_elapsed' %.0f '<= 0.333'
  row "CPU time in the JVM, ms" empty 'cpu - plain_cpu' %.1f
}

section_memory() {
  # C2's arenas vary by tens of MB from run to run.
  javac_series javac-c1 "$fewest_rounds" 'plain hotseam peer' 1ms jfr "${fixed_heap[@]}" -Xms400m -Xmx400m \
    -XX:TieredStopAtLevel=1
  shape_series base
  shape_series length
  local added='peak - plain_peak' growth
  heading "Added to the JVM's peak resident set at 1 ms, MB"
  row "javac, with C1 only" javac-c1 "$added" %.1f "$half"
  row "100 compiled frames" base "$added" %.1f "$half"
  row "The same, ten times as long" length "$added" %.1f "$half"
  growth=$(between length base hotseam "$added" - %.1f)
  expect "the growth of memory over time, in MB," "$growth" '<= 1'
  echo "| Growth between these two | $growth | $(between length base peer "$added" - %.1f) | | hotseam <= 1 |"
  own_row "Apart: the converter's process at exit, for javac" javac-c1 convert_peak %.0f
}

section_size() {
  javac_series javac-recorded "$fewest_rounds" 'hotseam peer' 1ms jfr "${javac_heap[@]}"
  heading "The recording of javac at 1 ms, against JFR"
  row "Bytes a sample, as the agent leaves it" javac-recorded 'bytes / samples' %.1f "$half"
  row "Bytes a sample, with symbols" javac-recorded 'finished_bytes / samples' %.1f "$half"
  row "Samples" javac-recorded samples %d
}

section_growth() {
  local name measure mode
  local -A title=([base]='100 frames, 10 threads, 1,000 classes, 1 s' [depth]='1,000 frames' [threads]='100 threads'
    [classes]='10,000 classes' [length]='10 s')
  local names=(base depth threads classes length)
  local measures=("$handler_time" 'calls * mean / 1e3 + own_cpu' 'cpu - plain_cpu' 'peak - plain_peak'
    'finished_bytes / 1024')
  for name in "${names[@]}"; do shape_series "$name"; done
  echo
  echo "| Ten times one thing, recording at 1 ms | Profiler | Handler for a sample, µs" \
    "| Handler and hotseam's threads, ms | CPU time added, ms | Memory added, MB | Recording, KB |"
  echo "|---|---|---|---|---|---|---|"
  for name in "${names[@]}"; do
    for mode in hotseam peer; do
      printf '| %s | %s |' "${title[$name]}" "${mode/peer/async-profiler}"
      for measure in "${measures[@]}"; do printf ' %s |' "$(each "$name" "$mode" "$measure" | median %.1f)"; done
      echo
    done
  done
}
