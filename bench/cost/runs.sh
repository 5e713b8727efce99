# shellcheck shell=bash
# Runs the subjects of scripts/bench. A series is one subject, run in turns in each mode: plain, hotseam and peer.
# The file SERIES.MODE gets a line for each round, of awk assignments:
#   elapsed, cpu, own_cpu   ms: of the command, of the JVM without its children, of hotseam's own threads
#   peak                    the JVM's peak resident set, MB. These are plain_elapsed and so on with no profiler.
#   calls, mean             of the signal handler, in us; the mean leaves out the calls that were `preempted`
#   samples, work, hooks    samples: all, those in the subject's work, those in the profiler's code on others' threads
#   bytes, finished_bytes   of the recording: as the agent leaves it, and with its symbols
#   convert_cpu, convert_peak   of hotseam's converter, to a flame graph: ms and MB
: "${root:?}" "${build:?}" "${jdk:?}" "${peer:?}" "${h2:?}" "${work:?}"

hotseam=$build/bin/hotseam
export HOTSEAM_CACHE=$work/cache

quietly() { "$@" >errors 2>&1 || die "$1 failed: $(tail -n 20 errors)"; }

prepare() {
  echo "Preparing the subjects and the symbol cache" >&2
  quietly cmake --build "$build" --target handler_clock
  quietly "$jdk/bin/javac" -cp "$h2" -d . "$root"/bench/cost/*.java
  cp "$root/bench/cost/Cost.flags" .
  unpack_javac_sources "$jdk"
  # This copy finds no converter, so it leaves its recording as it is, and the conversion can be measured apart.
  mkdir -p alone/lib
  cp -p "$build/lib/libhotseam.so" alone/lib
  local libraries
  mapfile -t libraries < <(ldd "$jdk/lib/server/libjvm.so" | grep -o '/[^ ]*')
  quietly "$hotseam" index "$jdk" "$build/lib/libhotseam.so" "${libraries[@]}"
}

# agent_flag MODE INTERVAL OUTPUT. The output is a flame graph (html), a recording (jfr) or whatever is cheapest.
# For async-profiler that is collapsed stacks, which it sums in memory with no thread of its own.
agent_flag() {
  case $1.$3 in
    plain.*) echo -Dno.agent ;;
    hotseam.html) echo "-agentpath:$build/lib/libhotseam.so=event=cpu,interval=$2,file=run.html" ;;
    hotseam.*) echo "-agentpath:$work/alone/lib/libhotseam.so=event=cpu,interval=$2,file=run.hsr" ;;
    peer.cheapest) echo "-agentpath:$peer=start,event=cpu,interval=$2,lib,file=run.collapsed" ;;
    peer.*) echo "-agentpath:$peer=start,event=cpu,interval=$2,file=run.$3" ;;
  esac
}

# describe_output MODE WORK_PATTERN prints the assignments that come from the last run's files.
describe_output() {
  if [[ -f run.jfr ]]; then
    printf 'bytes=%d; finished_bytes=bytes; ' "$(stat -c %s run.jfr)"
    "$jdk/bin/jfr" summary run.jfr | awk '$1 == "jdk.ExecutionSample" { printf "samples=%d", $2 }'
    return
  fi
  if [[ $1 == hotseam ]]; then
    printf 'bytes=%d; ' "$(stat -c %s run.hsr)"
    quietly /usr/bin/time -o run.time -f 'convert_cpu=(%U+%S)*1000; convert_peak=%M/1024' \
      "$hotseam" convert --finish run.hsr -f run.html
    printf '%s; finished_bytes=%d; ' "$(cat run.time)" "$(stat -c %s run.hsr)"
    quietly "$hotseam" convert run.hsr --lib --threads -f run.collapsed
  fi
  # The JVM's own deoptimizing and its pthread_create run inside hooks, and are not charged to them. Nor is the agent's
  # start, which has a row of its own.
  awk -v pattern="$2" '{ samples += $NF } $0 ~ pattern { work += $NF }
    { inner = $0; sub(/.*;(libjvm\.so`Deoptimization::|libc\.so\.6`_*pthread_create)/, "", inner) }
    inner ~ /lib(hotseam|asyncProfiler)\.so/ && !/^\[hotseam |`Agent_OnLoad|::post_vm_initialized/ { hooks += $NF }
    END { printf "samples=%d; work=%d; hooks=%d", samples, work, hooks }' run.collapsed
}

# run_once MODE INTERVAL OUTPUT WORK_PATTERN JAVA_ARGUMENT... prints the run's line.
run_once() {
  local mode=$1 output=$3 pattern=$4 flag before after calls mean cpu own peak preempted
  flag=$(agent_flag "$1" "$2" "$3")
  shift 4
  rm -f run.*
  before=${EPOCHREALTIME/./}
  quietly env PATH=/nonexistent HANDLER_CLOCK_FILE=run.clock "LD_PRELOAD=$build/bench/libhandler_clock.so" \
    "$jdk/bin/java" "$flag" "$@"
  after=${EPOCHREALTIME/./}
  read -r calls mean cpu own peak preempted <run.clock
  if [[ $mode == plain ]]; then
    echo "plain_elapsed=$((after - before))/1e3; plain_cpu=$cpu/1e6; plain_peak=$peak/1024"
    return
  fi
  printf '%s; ' "elapsed=$((after - before))/1e3" "cpu=$cpu/1e6" "own_cpu=$own/1e6" "peak=$peak/1024" "calls=$calls" \
    "mean=$mean/1e3" "preempted=$preempted"
  if [[ $output == html ]]; then
    [[ -s run.html ]] || die "$mode wrote no flame graph: $(cat errors)"
  else
    ((calls > 0)) || die "no call of $mode's signal handler was clocked: $(cat errors)"
    describe_output "$mode" "$pattern"
  fi
  echo
}

# series NAME ROUNDS 'MODE...' INTERVAL OUTPUT WORK_PATTERN JAVA_ARGUMENT... Sections share a series, which runs once.
series() {
  local name=$1 count=$2 modes round i mode
  read -ra modes <<<"$3"
  shift 3
  [[ ! -f $name.hotseam ]] || return 0
  echo "Running $name, $count times in each mode" >&2
  for ((round = 0; round < count; round++)); do
    # Each mode comes first in turn.
    for ((i = 0; i < ${#modes[@]}; i++)); do
      mode=${modes[(round + i) % ${#modes[@]}]}
      run_once "$mode" "$@" >>"$name.$mode"
    done
  done
  case $2 in
    cheapest)
      expect_alike "$name" work && expect_alike "$name" samples
      # One call can count for several samples, so too few calls would look cheaper too. Extra ones are charged.
      expect "in $name, the ratio of the two profilers' calls" "$(ratio "$name" calls)" '>= 0.75'
      ;;
    jfr) expect_alike "$name" samples ;;
  esac
}

# A heap that is all resident from the start adds the same to every run. Only hotseam samples the JVM's start, and so
# the touching of that heap, which is why it is small.
fixed_heap=(-Xms64m -Xmx64m -XX:+AlwaysPreTouch -XX:+UseSerialGC)

# cost_series NAME ROUNDS INTERVAL OUTPUT FRAMES THREADS CLASSES STEPS
cost_series() {
  local chain=chain-$5-$7
  [[ -d $chain ]] || quietly "$jdk/bin/java" Cost write "$chain" "$5" "$7"
  series "$1" "$2" 'plain hotseam peer' "$3" "$4" "Chain.link1;.*Chain.link$5;Cost.fork" \
    "${fixed_heap[@]}" @Cost.flags -cp ".:$chain" Cost "$6" "$8"
}

# javac_series NAME ROUNDS 'MODE...' INTERVAL OUTPUT [JVM_FLAG...]
javac_series() {
  series "${@:1:5}" 'com/sun/tools/javac/Main.main;' "${@:6}" com.sun.tools.javac.Main @javac.arguments
}

# server_series NAME ROUNDS 'MODE...' INTERVAL OUTPUT
server_series() {
  series "$@" 'Thread.run;org/h2/' -XX:+UseG1GC -Xmx1g -cp ".:$h2" LoadedServer 16000
}

# empty_series ROUNDS. The first run finds the kernel's symbols missing from the cache.
empty_series() {
  series warm-up 2 'hotseam peer' 1ms html '' Empty
  series empty "$1" 'plain hotseam peer' 10ms html '' Empty
}
