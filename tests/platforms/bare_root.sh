#!/usr/bin/env bash
# The download for x86-64 does the main jobs in a root that holds glibc 2.17, a JDK and nothing else, not even a shell.
set -euo pipefail
# shellcheck source=tests/platforms/checks.sh
source "$(dirname "$0")/checks.sh"

tools=$(old_glibc_toolchain x86_64)
root=$scratch/root
mkdir -p "$root"/{lib64,proc,dev,tmp,jdk}
cp -a "${tools%/bin/*}"/x86_64-conda-linux-gnu/sysroot/lib64/{ld-,lib{c,m,dl,pthread,rt}[-.]}*so* "$root/lib64"
[[ -f $root/lib64/libc-2.17.so ]] || fail "the root's glibc is not 2.17"
cp -a "$(jdk_home 8)"/{bin,jre,lib} "$root/jdk"
touch "$root/dev/"{null,urandom,random}
build_subject "$root/app" "$tools-gcc"
unpack x86_64 "$root/opt/hotseam"
cd "$scratch"

as_root=()
((EUID == 0)) || as_root=(--map-root-user)
# shellcheck disable=SC2016 # for the inner shell
inside=(unshare "${as_root[@]}" --mount sh -ec 'for file in proc dev/null dev/urandom dev/random; do
  mount --rbind "/$file" "$0/$file"; done; exec env -i "$(command -v unshare)" --root="$0" --wd=/tmp "$@"' "$root")
java=(/jdk/bin/java -Djava.library.path=/app -cp /app)
hotseam=("${inside[@]}" /opt/hotseam/bin/hotseam)
agent=-agentpath:/opt/hotseam/lib/libhotseam.so

"${inside[@]}" "${java[@]}" "$agent=event=cpu,nativemem=1,lines,file=launch.html" Subject once >output.txt
grep -q 'subject\.c' "$root/tmp/launch.html" || fail "the flame graph has no native lines"
check_profile "glibc 2.17" output.txt launch.hsr "${hotseam[@]}"

node -e 'const server = require("http").createServer((request, response) => request.resume().on("end", () => {
  console.log(request.url, request.headers["content-length"]);
  response.end();
})).listen(0, "127.0.0.1", () => console.log("port", server.address().port))' >requests.txt &
started=($!)
await requests.txt port
"${hotseam[@]}" push "http://localhost:$(sed -n 's/^port //p' requests.txt)" launch.hsr
kill "${started[0]}"
started=()
grep -Eq '^/v1development/profiles [0-9]{3,}$' requests.txt || fail "hotseam push sent: $(cat requests.txt)"

mkdir "$root/bin"
ln -s /jdk/bin/java "$root/bin"
"${hotseam[@]}" convert launch.hsr -f launch.jfr
"${hotseam[@]}" convert launch.jfr -f from-jfr.collapsed
grep -q 'Subject.main;' "$root/tmp/from-jfr.collapsed" || fail "the JFR file gave: $(cat "$root/tmp/from-jfr.collapsed")"

jar=/opt/hotseam/lib/hotseam.jar
"$(jdk_home 8)/bin/javac" -d "$root/app" -cp "$root/app:$root$jar" "$here/SelfProfiled.java"
"${inside[@]}" "${java[@]}" -cp "/app:$jar" SelfProfiled once >/dev/null
grep -q 'Subject.main  *1 call ' "$root/tmp/self.txt" || fail "Profiler.start gave: $(cat "$root/tmp/self.txt")"
for file in hotseam-sources.jar hotseam-javadoc.jar hotseam.pom; do
  [[ -s $root/opt/hotseam/lib/$file ]] || fail "the download lacks $file"
done

# check_attach WHAT FILE COMMAND...
check_attach() {
  # Or the last subject's word could be taken for this one's.
  : >served.txt
  "${inside[@]}" "${java[@]}" Subject serve >served.txt &
  started=($!)
  await served.txt started
  "${@:3}" attach -d 2 --lines --asm -f attached.collapsed "${started[0]}"
  kill "${started[0]}"
  wait "${started[0]}" || true
  started=()
  local samples
  samples=$(sum_of "$2" "$hot_path")
  echo "$1: $samples samples from Java to the inlined line"
  ((samples >= 20)) || fail "$1 gave: $(cat "$2")"
}
check_attach "attach within the root" "$root/tmp/attached.collapsed" "${hotseam[@]}"

! "${inside[@]}" "${java[@]}" "$agent=file=crashed.hsr" -XX:ErrorFile=hs_err.log Subject crash >crash.txt 2>&1 ||
  fail "the subject did not crash"
line=$(at '' crash | tr -d '\\() ')
grep -qF "$line" "$root/tmp/hs_err.hotseam.log" || fail "the agent's crash report lacks $line: $(cat crash.txt)"
"${hotseam[@]}" crash hs_err.log >annotated.txt
grep -qF "$line" annotated.txt || fail "hotseam crash did not find $line"

mv "$root/opt/hotseam" host
check_attach "attach from the host" attached.collapsed host/bin/hotseam
host/bin/hotseam annotate attached.hsr 'spin*' >listing.txt
grep -qE 'scramble.*subject\.c:' listing.txt || fail "the native code that was read from the host lacks its lines: $(cat listing.txt)"
