#!/usr/bin/env bash
# The downloaded agent works in a process whose C library is musl. No JDK for musl is to be had, so that process is a
# JDK 8 for glibc on musl's loader, with the names of glibc_names.c.
set -euo pipefail
# shellcheck source=tests/platforms/checks.sh
source "$(dirname "$0")/checks.sh"

arm_root=$(library_root aarch64)
jdk=$(jdk_home 8)
cd "$scratch"
unpack x86_64 x86_64
install -D {"$dist_dir"/aarch64,aarch64/lib}/libhotseam.so
loader=/usr/lib/x86_64-linux-musl/libc.so
"$loader" --list x86_64/lib/libhotseam.so || fail "an import does not resolve on x86-64"
qemu-aarch64 "$arm_root/usr/lib/aarch64-linux-musl/libc.so" --list aarch64/lib/libhotseam.so ||
  fail "an import does not resolve on aarch64"
# The loader says nothing of a weak import that it lacks, and libstdc++ locks nothing without some of those.
for processor in x86_64 aarch64; do
  lacking=$(comm -23 <(nm -D "$processor/lib/libhotseam.so" | sed -n 's/^ *w \([^@]*\).*/\1/p' | sort) \
    <(nm -D -j "$loader" | sort) | grep -v '^_ITM_\|^__gmon_start__$' || true)
  [[ -z $lacking ]] || fail "musl lacks the weak imports $lacking"
done

mkdir jdk
cp -a "$jdk"/{bin,jre,lib} jdk
musl-gcc -O2 -Wall -Wextra -Werror -D_GNU_SOURCE -shared -fPIC -o jdk/lib/libglibc_names.so "$here/glibc_names.c"
patchelf --set-interpreter "$loader" --add-needed "$PWD/jdk/lib/libglibc_names.so" jdk/bin/java
patchelf --remove-needed ld-linux-x86-64.so.2 jdk/jre/lib/amd64/server/libjvm.so
build_subject app musl-gcc
java=(env "LD_LIBRARY_PATH=$PWD/jdk/jre/lib/amd64/server:$PWD/jdk/jre/lib/amd64:$PWD/jdk/jre/lib"
  jdk/bin/java -Djava.library.path=app -cp app)

for clock in cpu ctimer; do
  "${java[@]}" "-agentpath:$PWD/x86_64/lib/libhotseam.so=event=$clock,nativemem=1,lines,file=$clock.html" Subject once >output.txt
  grep -q 'subject\.c' "$clock.html" || fail "the flame graph has no native lines"
  check_profile "musl, event=$clock" output.txt "$clock.hsr" x86_64/bin/hotseam
done

"${java[@]}" "-agentpath:$PWD/x86_64/lib/libhotseam.so=interval=1ms,lib,file=clock.collapsed" Subject clock
check_vdso clock.collapsed

"${java[@]}" Subject serve >served.txt &
started=($!)
await served.txt started
grep -q musl "/proc/${started[0]}/maps" || fail "the JVM does not run on musl"
! grep 'libc[-.].*so\.6\|ld-linux' "/proc/${started[0]}/maps" || fail "the JVM has loaded glibc"
x86_64/bin/hotseam attach -d 2 --lines -f attached.collapsed "${started[0]}" 2>&1 | tee attach.txt
! grep 'cannot be' attach.txt || fail "a feature is missing after an attach"
(($(sum_of attached.collapsed "$hot_path") >= 20)) || fail "attach gave: $(cat attached.collapsed)"
x86_64/bin/hotseam attach -d 1 -e wall -f waiting.collapsed "${started[0]}"
(($(sum_of waiting.collapsed 'Finalizer.FinalizerThread.run;.*Object.wait;JVM_MonitorWait') > 0)) ||
  fail "a thread that waits has no stack: $(cat waiting.collapsed)"
! grep 'broken' waiting.collapsed || fail "a stack through musl is broken"
