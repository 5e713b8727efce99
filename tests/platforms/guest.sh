#!/usr/bin/env bash
# The download for aarch64 on a real kernel in an emulated machine, which has perf_event, a vDSO and attach.
set -euo pipefail
# shellcheck source=tests/platforms/checks.sh
source "$(dirname "$0")/checks.sh"

install_packages "${platform_packages[@]}" qemu-system-arm cpio
libraries=$(library_root aarch64)
system=$(debian_root guest-arm64 bookworm arm64 linux-image-cloud-arm64 busybox-static)
cd "$scratch"
mkdir -p root/{bin,lib/aarch64-linux-gnu,proc,dev,tmp}
cp "$system/bin/busybox" root/bin/
cp -L "$libraries"/lib/ld-linux-aarch64.so.1 root/lib/
cp -L "$libraries"/lib/aarch64-linux-gnu/lib{c.so.6,m.so.6,dl.so.2,rt.so.1,pthread.so.0,z.so.1,stdc++.so.6,gcc_s.so.1} root/lib/aarch64-linux-gnu/
mkdir root/jdk
tar -ch -C "$libraries/usr/lib/jvm/java-17-openjdk-arm64" --exclude={src.zip,security,jfr} bin/java conf lib | tar -x -C root/jdk
unpack aarch64 root/hotseam
build_subject root/app aarch64-linux-gnu-gcc -mbranch-protection=pac-ret

cat >root/init <<'END'
#!/bin/busybox sh
/bin/busybox --install /bin
mount -t proc proc /proc
mount -t devtmpfs dev /dev
cd /tmp
java="/jdk/bin/java -Djava.library.path=/app -cp /app"
/hotseam/bin/hotseam run -e cpu --nativemem 1 -f launch.html -- $java Subject once >output.txt
$java Subject serve >served.txt &
until grep -q started served.txt; do sleep 1; done
/hotseam/bin/hotseam attach -d 2 --lines -f attached.collapsed $!
/hotseam/bin/hotseam attach -d 2 -e wall -f waiting.collapsed $!
kill $!
$java -agentpath:/hotseam/lib/libhotseam.so=file=crashed.hsr -XX:ErrorFile=hs_err.log Subject crash >/dev/null
/hotseam/bin/hotseam crash hs_err.log >annotated.txt
tar -cz output.txt launch.hsr attached.collapsed waiting.collapsed hs_err.hotseam.log annotated.txt | base64 | sed 's/^/RESULT /'
poweroff -f
END
chmod +x root/init
(cd root && find . | cpio --quiet -o -H newc) >initrd
timeout 600 qemu-system-aarch64 -M virt -cpu neoverse-n1 -smp 2 -m 2G -nic none -nographic -no-reboot \
  -kernel "$system"/boot/vmlinuz-* -initrd initrd -append 'quiet panic=-1' </dev/null | tr -d '\r' >console.txt
grep -v '^RESULT ' console.txt
sed -n 's/^RESULT //p' console.txt | base64 -d | tar -xz

unpack x86_64 host
host/bin/hotseam convert launch.hsr --summary -f - | grep 'perf_event' || fail "the guest did not sample with perf_event"
check_profile "in the guest" output.txt launch.hsr host/bin/hotseam
(($(sum_of attached.collapsed "$hot_path") >= 20)) || fail "attach gave: $(cat attached.collapsed)"
(($(sum_of waiting.collapsed 'Finalizer.FinalizerThread.run;.*Object.wait;JVM_MonitorWait') > 0)) ||
  fail "a thread that waits has no stack: $(cat waiting.collapsed)"
! grep 'broken' waiting.collapsed || fail "the stack of a thread that waits is broken"
for report in hs_err.hotseam.log annotated.txt; do
  grep -qE "$(at '' crash)" "$report" || fail "$report lacks the line of the crash: $(head -n 40 "$report")"
done
