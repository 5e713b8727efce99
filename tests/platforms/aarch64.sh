#!/usr/bin/env bash
# Under qemu: the walker's units for aarch64, the agent on glibc 2.17, and its recording read on x86-64.
# With --download, also the command line for aarch64, on recordings of both processors.
set -euo pipefail
# shellcheck source=tests/platforms/checks.sh
source "$(dirname "$0")/checks.sh"

root=$(library_root aarch64)
tools=$(old_glibc_toolchain aarch64)
old_root=${tools%/bin/*}/aarch64-conda-linux-gnu/sysroot
units=$dist_dir/aarch64/cli/tests
(build_dir=$dist_dir/aarch64/cli && configure_aarch64 -DBUILD_TESTING=ON && compile --target unwind_units hotspot_units)
qemu=(qemu-aarch64 -cpu 'max,pauth-impdef=on,sve=off')
cd "$scratch"

# class_view reads another process, for which qemu has no system call. It is the same on both processors.
"${qemu[@]}" -L "$root" "$units/hotspot/hotspot_units" --report_level=short '--run_test=!class_view' &
started=($!)
"${qemu[@]}" -L "$root" "$units/unwind/unwind_units" --report_level=short
wait "${started[0]}"
started=()

# No JDK for aarch64 that can be had runs on glibc 2.17, so here the agent is only loaded.
install -D {"$dist_dir"/aarch64,aarch64/lib}/libhotseam.so
unpack x86_64 x86_64
"${qemu[@]}" -L "$old_root" -E "LD_PRELOAD=$PWD/aarch64/lib/libhotseam.so" "$old_root/lib64/libc.so.6" >loaded.txt 2>&1
if ! grep -q 'version 2\.17' loaded.txt || grep 'libhotseam' loaded.txt; then
  fail "the agent does not load on glibc 2.17: $(cat loaded.txt)"
fi

options=event=cpu,nativemem=1,quiet,file
build_subject arm-app aarch64-linux-gnu-gcc -mbranch-protection=pac-ret
"${qemu[@]}" -p 65536 -L "$root" -E "LD_LIBRARY_PATH=$root/usr/lib/aarch64-linux-gnu" \
  "$root/usr/lib/jvm/java-17-openjdk-arm64/bin/java" -Xshare:off "-agentpath:$PWD/aarch64/lib/libhotseam.so=$options=aarch64.hsr" \
  -Djava.library.path=arm-app -cp arm-app Subject once >aarch64.txt
check_profile "made on aarch64, read on x86_64" aarch64.txt aarch64.hsr x86_64/bin/hotseam
[[ ${1:-} == --download ]] || exit 0

unpack aarch64 aarch64
# An emulated program cannot start another, so the launcher's part is played here.
arm_hotseam=("${qemu[@]}" aarch64/libexec/hotseam --library-path aarch64/libexec aarch64/libexec/hotseam.bin)
build_subject x86-app gcc
"$(jdk_home 17)/bin/java" "-agentpath:$PWD/x86_64/lib/libhotseam.so=$options=x86_64.hsr" \
  -Djava.library.path=x86-app -cp x86-app Subject once >x86_64.txt
for made_on in aarch64 x86_64; do
  check_profile "made on $made_on, read on x86_64" "$made_on.txt" "$made_on.hsr" x86_64/bin/hotseam
  mv cpu.txt cpu-x86_64.txt
  check_profile "made on $made_on, read on aarch64" "$made_on.txt" "$made_on.hsr" "${arm_hotseam[@]}"
  diff <(grep Subject cpu.txt) <(grep Subject cpu-x86_64.txt) || fail "the processors read $made_on.hsr differently"
done
