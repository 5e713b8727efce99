#!/usr/bin/env bash
# memory_limit.sh BUILD_DIR JDK_HOME: a JVM whose control group has too little room for a conversion lives on.
own=$(sed -n 's/^[0-9]*:memory://p' /proc/self/cgroup)
if [[ -n $own ]]; then
  group=/sys/fs/cgroup/memory$own/hotseam-test-$$ limit=memory.limit_in_bytes events=memory.oom_control
else
  own=$(sed -n 's/^0:://p' /proc/self/cgroup)
  group=/sys/fs/cgroup$own/hotseam-test-$$ limit=memory.max events=memory.events
fi
if ! grep -q '^SwapTotal: *0 ' /proc/meminfo || ! mkdir "$group" || [[ ! -w $group/$limit ]]; then
  [[ ! -d $group ]] || rmdir "$group"
  echo "SKIPPED: this test needs a machine without swap, and the right to make a control group with a memory limit"
  exit 77
fi
# shellcheck source=tests/attach/common.sh
source "$(dirname "$0")/common.sh"
remove_group() { rmdir "$group" 2>/dev/null; }
trap 'clean_up; await "the end of the group" remove_group' EXIT

# The JVM takes about 285 MB. With no cache, each conversion reads libjvm's debug information, which takes about 90.
echo $((340 * 2 ** 20)) >"$group/$limit"
# shellcheck disable=SC2016 # the inner shell expands them
launch HOTSEAM_CACHE_MB=0 sh -c 'echo $$ >"$0/cgroup.procs" && exec "$@"' "$group" "$jdk/bin/java" -Xms256m -Xmx256m \
  -XX:+AlwaysPreTouch "-agentpath:${hotseam%/bin/*}/lib/libhotseam.so=interval=1ms,loop=1s,file=a-%n.collapsed"

has_stopped_thrice() { has_ended "$pid" || (($(grep -c 'below the memory limit' "$log") >= 3)); }
await "three conversions" has_stopped_thrice
has_ended "$pid" && fail "the JVM was killed"
grep -qx 'oom_kill 0' "$group/$events" || fail "the kernel has killed a process"
grep -q 'The recording is kept' "$log" || fail "no advice"
[[ -z $(find . -name '.hotseam*') ]] || fail "an unfinished file is left"

echo $((2 ** 30)) >"$group/$limit"
has_output() { grep -qs "$main.main;$main.burst" a-*.collapsed; }
await "an output once there is room" has_output
expect 0 "wrote" "$hotseam" convert a-0.hsr -f first.collapsed
has_samples first.collapsed || fail "the first period is lost"
