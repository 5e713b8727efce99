#!/bin/bash
# Writes the pages of diff.test.js into the folder that it is given. Needs HOTSEAM_BUILD and HOTSEAM_JDK.
# The tests' helper reads only files that end in .html, so the other formats do too.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
hotseam=$HOTSEAM_BUILD/bin/hotseam
export HOTSEAM_CACHE=$HOTSEAM_BUILD/tests/cache
unset JAVA_TOOL_OPTIONS
cd "$1"

cat >shop.folded <<'END'
main;grown 1000 3000
main;same 2000 2010
main;lost 1000 0
main;new 0 990
END
"$hotseam" diff -q shop.folded --absolute -f shop.html

printf 'main;grown 1000 2000\nmain;same 2000 2010\nmain;lost 1000 0\n' >even.folded
"$hotseam" diff -q even.folded -f even.html
"$hotseam" diff -q even.folded --svg -f even-svg.html

printf 'main;app 6070 4120\nmain;jit 9000 900\n' >fell.folded
"$hotseam" diff -q fell.folded -f fell.html

for i in $(seq 1000 3999); do echo "main;com/acme/warehouse/inventory/StockKeeper.reconcile$i 10 $((i % 20))"; done >many.folded
"$hotseam" diff -q many.folded -f many.html

cat >links.folded <<'END'
Shop.main (Shop.java:3);java/util/HashMap$Node.find (HashMap.java:5) 100 200
Shop.main (Shop.java:3);java/util/HashMap$Node.find (HashMap.java:7) 200 100
Shop.main (Shop.java:3);java/util/HashMap$Node.find (HashMap.java:7);Row::operator[] (row.h:2) 400 300
Shop.main (Shop.java:4);Shop.price (Shop.java:9) 300 1400
END
"$hotseam" diff -q links.folded --absolute -f links.html
"$hotseam" diff -q links.folded --absolute --lines -f links-lines.html
"$hotseam" diff -q links.folded --absolute --reverse -f links-reverse.html

cat >shares.folded <<'END'
main;hot 1000 11000
main;one 3000 3000
main;two 2000 2000
main;three 4000 4000
END
"$hotseam" diff -q shares.folded --reverse -f shares.html

echo 'main;</script><img src=x onerror=alert(1)> 100 300' >'<b>.folded'
"$hotseam" diff -q '<b>.folded' --title '<i>t</i>' -f markup.html

"$HOTSEAM_JDK/bin/javac" -J-XX:TieredStopAtLevel=1 -d . "$here/Planted.java"
for millis in 300 1500; do
  timeout -s KILL 200 "$HOTSEAM_JDK/bin/java" \
    "-agentpath:$HOTSEAM_BUILD/lib/libhotseam.so=interval=1ms,quiet,file=$millis.hsr" Planted "$millis"
done
planted() { "$hotseam" diff -q 300.hsr 1500.hsr --include Planted.main "$@"; }
planted -f planted.html
planted --json -f planted-shares.html
planted --json --absolute -f planted-amounts.html
