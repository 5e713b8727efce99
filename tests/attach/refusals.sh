#!/usr/bin/env bash
# refusals.sh BUILD_DIR JDK_HOME: what must get no signal, and the ways in which an attach ends.
# shellcheck source=tests/attach/common.sh
source "$(dirname "$0")/common.sh"
java=$jdk/bin/java

spawn sleep 600
await "sleep" grep -q sleep "/proc/$pid/comm"
refused "is not a JVM"
refused "is not the pid" 0
refused "is not the pid" -- "-$pid"
refused "is not the pid" $((pid + (1 << 32)))
end "$pid"
expect 1 "no process $pid" "$hotseam" start "$pid"
expect 1 "no JVM that" "$hotseam" start "$main"

echo +DisableAttachMechanism >flags
launch JAVA_TOOL_OPTIONS=-XX:+DisableAttachMechanism "$java"
refused "attach disabled"
end "$pid"
launch "$java" -XX:Flags=flags -XX:-UsePerfData
# Without the right to read its memory, the answer is that this cannot be told.
refused "launch it with"
end "$pid"

spawn "$java" -XX:+UnlockDiagnosticVMOptions -XX:+PauseAtStartup "-XX:PauseAtStartupFile=$scratch/paused" "$main"
await "the pause" test -e paused
refused "still starting"
end "$pid"

launch "$java" -Xrs
await "its listener" test -S "/tmp/.java_pid$pid"
expect 0 "wrote $scratch/xrs.hsr" "$hotseam" attach -d 1us -f xrs.hsr "$pid"
rm "/tmp/.java_pid$pid"
expect 1 "-Xrs" "$hotseam" start "$pid"
sleep 0.2
has_ended "$pid" && fail "the JVM with -Xrs has ended"
other=$pid

launch "$java"
refused "$other ($main)" "$main"
grep -qF "$pid ($main)" said.log || fail "a candidate is missing"
thread=$(find "/proc/$pid/task" -mindepth 1 -maxdepth 1 ! -name "$pid" -printf '%f' -quit)
refused "is a thread of process $pid" "$thread"
refused "does not exist" -f missing/x.html "$pid"
refused "no format has the ending" -f x.htm "$pid"
refused "the interval must be" -i 1ns "$pid"
kill -STOP "$pid"
await "the stop" grep -q '^State:.T' "/proc/$pid/status"
refused "is stopped"
kill -CONT "$pid"
ln -s flags ".attach_pid$pid"
refused "is not trusted"
rm ".attach_pid$pid"
touch "/tmp/.java_pid$pid"
refused "is not trusted"
rm "/tmp/.java_pid$pid"
end "$other"

# Another JVM's socket in its place is foreign while that one lives, and stale after.
subject=("$pid" "$log")
launch "$java" -XX:+StartAttachListener -XX:-EnableDynamicAgentLoading -XX:+IgnoreUnrecognizedVMOptions
other=$pid
await "its listener" test -S "/tmp/.java_pid$other"
if "$java" -XX:+PrintFlagsFinal -version 2>&1 | grep EnableDynamicAgentLoading >/dev/null; then
  expect 1 "loads no agents" "$hotseam" start "$other"
fi
pid=${subject[0]} log=${subject[1]}
mv "/tmp/.java_pid$other" "/tmp/.java_pid$pid"
refused "is served by process $other"
end "$other"

# A library that the JVM cannot load.
mkdir -p broken/{bin,lib}
cp "$hotseam" broken/bin
cp flags broken/lib/libhotseam.so
expect 1 "did not answer" broken/bin/hotseam start "$pid"

expect 0 "profiling: 0 s of 1 s" script -qec "$(printf %q "$hotseam") attach -d 1 -i 1ms -f tty.collapsed $main" /dev/null
has_samples tty.collapsed || fail "no samples on a terminal"
expect 0 "$main.burst" "$hotseam" attach -d 0.5 -i 1ms --collapsed -f - "$pid"

# A request that others can write is not the JVM's user's word. JDK 8's jcmd cannot load an agent.
if [[ -e $jdk/lib/modules ]]; then
  request=/tmp/.hotseam-exchange-$main
  litter+=("$request")
  echo "start,file=$scratch/unasked.hsr" >"$request"
  chmod 666 "$request"
  expect 0 "-1" "$jdk/bin/jcmd" "$pid" JVMTI.agent_load "${hotseam%/bin/*}/lib/libhotseam.so" "\"request=$request\""
  grep -q "is not a request" "$log" || fail "the agent did not say why it ignored a request"
  expect 0 "not running" "$hotseam" status "$pid"
fi

# attach_until SIGNAL PID|"" FILE SECONDS sends the signal to that process or to the command, once there are samples.
attach_until() {
  : >attach.log
  "$hotseam" attach -d "$4" -i 1ms -f "$3" "$pid" 2>attach.log &
  attach=$!
  started+=("$attach")
  await "the run" grep -q started attach.log
  await "samples" grep -qs burst "${3%.*}.hsr"
  kill "-$1" "${2:-$attach}"
}
attach_until TERM "" term.collapsed 600
wait "$attach" || fail "attach failed after SIGTERM"
has_samples term.collapsed || fail "no samples after SIGTERM"
attach_until KILL "" orphan.collapsed 3
await "the output of a run whose command was killed" has_samples orphan.collapsed
attach_until KILL "$pid" killed.collapsed 600
wait "$attach" || fail "attach failed after the JVM was killed"
has_samples killed.collapsed || fail "no samples after the JVM was killed"
if grep -q 'Full thread dump' "$log"; then fail "the JVM printed its threads"; fi
rm -f "/tmp/.java_pid$pid"
