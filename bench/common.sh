# shellcheck shell=bash
# What the benchmarks share.

die() {
  echo "error: $1" >&2
  exit 1
}

calculate() { awk "BEGIN { print ($1) }"; }

# median FORMAT prints the median and the quartiles of its input.
median() {
  sort -g | awk -v f="$1" '{ all[NR] = $1 } END {
    low = int((NR + 3) / 4)
    printf f " (" f " to " f ")", (all[int((NR + 1) / 2)] + all[int(NR / 2) + 1]) / 2, all[low], all[NR + 1 - low] }'
}

# unpack_javac_sources JDK_HOME: after it, "javac @javac.arguments" compiles javac in the current folder.
unpack_javac_sources() {
  mkdir -p src
  (cd src && "$1/bin/jar" xf "$1/lib/src.zip" jdk.compiler/com/sun/tools/javac)
  echo --patch-module jdk.compiler=src/jdk.compiler -proc:none -implicit:none -d classes >javac.arguments
  find src -name '*.java' >>javac.arguments
}
