#!/usr/bin/env bash
# The download under gVisor, whose vDSO is linked for a high address, and whose /proc and sockets tell less than Linux's.
set -euo pipefail
# shellcheck source=tests/platforms/checks.sh
source "$(dirname "$0")/checks.sh"

install_packages "${platform_packages[@]}" runsc
java=$(jdk_home 17)/bin/java
cd "$scratch"
unpack x86_64 hotseam
build_subject app gcc
cat >inside.sh <<END
set -eu
exec >log.txt 2>&1
"$java" "-agentpath:$PWD/hotseam/lib/libhotseam.so=event=cpu,nativemem=1,file=once.collapsed" \\
  -Djava.library.path=app -cp app Subject once >once.txt
"$java" "-agentpath:$PWD/hotseam/lib/libhotseam.so=lib,file=clock.collapsed" -Djava.library.path=app -cp app Subject clock
"$java" -Djava.library.path=app -cp app Subject serve >served.txt &
for _ in \$(seq 600); do grep -q started served.txt && break || sleep 0.1; done
hotseam/bin/hotseam attach -d 2 -e cpu,wall --lines -f attached.collapsed \$!
hotseam/bin/hotseam convert attached.hsr -e wall -f wall.collapsed
END
runsc --network=none --ignore-cgroups 'do' --force-overlay=false --cwd "$PWD" bash inside.sh || fail "$(cat log.txt)"

check_profile gVisor once.txt once.hsr hotseam/bin/hotseam
check_vdso clock.collapsed
! grep 'is not the one that ran' log.txt || fail "a module was not recognized"
(($(sum_of attached.collapsed "$hot_path") >= 20)) || fail "attach gave: $(cat attached.collapsed)"
(($(sum_of wall.collapsed 'Subject.spin;.*\[(running|no core)\]') >= 20)) || fail "wall gave: $(cat wall.collapsed)"
! grep 'Subject.spin;.*not running' wall.collapsed || fail "a thread that spins was taken to stand still"
