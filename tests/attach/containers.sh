#!/usr/bin/env bash
# containers.sh BUILD_DIR JDK_HOME: root attaches to JVMs of another user, in namespaces that this test makes.
if ((EUID != 0)) || ! unshare --mount --pid --fork true; then
  echo "SKIPPED: this test needs root, with the right to make mount and pid namespaces"
  exit 77
fi
# shellcheck source=tests/attach/common.sh
source "$(dirname "$0")/common.sh"
user=61234
as_user=(setpriv "--reuid=$user" "--regid=$user" --clear-groups)
mkdir -m 700 out

# contain TMP_OPTIONS [FLAG...] starts a JVM as pid 1 in a read-only root, where the JDK has a path that the host lacks,
# and that has neither hotseam nor our output folder.
contain() {
  local options=$1
  shift
  launch unshare --mount --pid --fork --kill-child "$here/enter_container.sh" "$scratch" "$jdk" "$options" \
    "${as_user[@]}" /contained-jdk/bin/java "$@"
  pid=$(<"/proc/$pid/task/$pid/children")
  pid=${pid% }
  started+=("$pid")
  inside=/proc/$pid/root
}

check_output() {
  has_samples "$1" || fail "no samples in $1"
  grep -q 'JavaCalls::call_helper' "$1" || fail "the JVM's own frames have no names in $1"
  [[ $(stat -c %u:%F "$1") == "0:regular file" ]] || fail "$1 is not root's file"
}
is_recording() { grep -qs burst "$inside"/tmp/.hotseam-exchange-*.hsr; }

contain rw
refused "does not exist" -f missing/x.html "$pid"
refused "--loop needs" --loop 1m -f 'out/%t.html' "$pid"
expect 1 "belongs to user $user" setpriv --reuid=$((user + 1)) --regid=$user --clear-groups \
  "$(cp "$hotseam" stranger && echo ./stranger)" start "$pid"

# Links of the JVM's user, where the output is to go.
echo precious >out/precious
install -d -o "$user" shared
"${as_user[@]}" ln -s "$scratch/out/precious" shared/x.html
"${as_user[@]}" ln -s "$scratch/out" shared/folder
refused "it is a link" -f shared/x.html "$pid"
refused "has a link" -f shared/folder/x.html "$pid"

expect 0 "wrote $scratch/out/timed.collapsed" "$hotseam" attach -d 1 -i 1ms -f out/timed.collapsed "$main"
check_output out/timed.collapsed
if grep contained-jdk said.log; then fail "the container's binaries were not found"; fi
expect 0 "JavaCalls::call_helper" "$hotseam" convert out/timed.hsr --collapsed -f -

# As under kubectl debug: the JVM's user, in a folder that is not its own. Under chroot it gets no user namespace.
install -m 755 "$hotseam" "$(dirname "$hotseam")/../lib/libhotseam.so" .
mkdir chrooted
# shellcheck disable=SC2016  # for the inner shell
expect 0 "JavaCalls::call_helper" unshare --mount sh -c 'mount --rbind / chrooted && exec chroot chrooted "$@"' sh \
  "${as_user[@]}" "$scratch/hotseam" attach -d 0.5 -i 1ms --collapsed -f - "$pid"
grep -q "the recording is not kept: cannot write '/hotseam-$pid.hsr'" said.log || fail "no word of the recording"
if grep contained-jdk said.log; then fail "the container's binaries were not found"; fi

# One that comes during the run is replaced.
expect 0 "started" "$hotseam" start -i 1ms -f shared/late.collapsed "$pid"
"${as_user[@]}" ln -s "$scratch/out/precious" shared/late.collapsed
"${as_user[@]}" ln -s "$scratch/out/precious" shared/late.hsr
expect 0 "running for" "$hotseam" status "$pid"
await "samples" is_recording
expect 0 "still running" "$hotseam" dump -f out/dump.collapsed "$pid"
check_output out/dump.collapsed
expect 0 "stopped" "$hotseam" stop "$pid"
check_output shared/late.collapsed
[[ $(<out/precious) == precious ]] || fail "a link was followed"

expect 0 "started" "$hotseam" start -i 1ms --threads -f out/unused.html "$pid"
await "samples" is_recording
expect 0 "out/moved.collapsed" "$hotseam" stop -f out/moved.collapsed "$pid"
check_output out/moved.collapsed
grep -q '^\[main tid=' out/moved.collapsed || fail "the view of start was lost"
[[ ! -e out/unused.html ]] || fail "an output that stop replaced was written"

[[ $(grep -o '/[^ ]*libhotseam.*' "/proc/$pid/maps" | sort -u | wc -l) == 1 ]] || fail "not one copy of the library"
[[ $(stat -c %u "$inside"/tmp/libhotseam-*.so) == "$user" ]] || fail "the library is not the JVM's user's"
[[ -z $(find "$inside/tmp/" -name '.hotseam*' -o -name '.attach*') ]] || fail "files were left in the container"

# The command is killed, and then the whole container.
jvm=$pid
spawn "$hotseam" attach -d 600 -i 1ms -f out/orphan.collapsed "$jvm"
await "samples" is_recording
end "$pid"
end "$jvm"
await "the output of a container that has ended" test -e out/orphan.collapsed
check_output out/orphan.collapsed

contain ro
refused "only through its /tmp"
end "$pid"
contain noexec
refused "/tmp is mounted noexec"
end "$pid"

# A /tmp that is a link to the path of a folder on the host means that path in the container.
decoy=$(mktemp -d /var/tmp/hotseam-test-XXXXXX)
litter+=("$decoy")
chmod 1777 "$decoy"
contain "link=$decoy" -XX:-UsePerfData
expect 0 "started" "$hotseam" start -f shared/linked.html "$pid"
[[ -z $(ls -A "$decoy") ]] || fail "the container's link was followed on the host"
expect 0 "stopped" "$hotseam" stop "$pid"
end "$pid"

# A JVM of another user, in our pid namespace, that was launched with a copy of the agent.
mkdir jdk
# shellcheck disable=SC2016  # for the inner shell
launch unshare --mount sh -c 'mount --bind "$0" jdk && exec "$@"' "$jdk" "${as_user[@]}" "$scratch/jdk/bin/java" \
  "-agentpath:$scratch/libhotseam.so=interval=1ms,file=$scratch/shared/launched.html"
litter+=("/tmp/hsperfdata_$user")
await "samples" grep -qs burst shared/launched.hsr
expect 0 "out/launched.collapsed" "$hotseam" stop -f out/launched.collapsed "$pid"
check_output out/launched.collapsed
