# shellcheck shell=bash
# The JDKs that the tests run on. Source common.sh first.
# shellcheck disable=SC2034 # the lists are read by the scripts that source this file

source scripts/roots.sh

# The whole suite runs on these, and a short one on the others. Neither Debian nor conda-forge has 12 to 16, 18 or 19.
main_jdk_versions=(8 17 25 27)
other_jdk_versions=(9 10 11 20 21 22 23 24 26)

# Debian sid's JDKs need its glibc, so their programs are pointed at the loader and the libraries in its root.
sid_jdk() {
  local root home program
  root=$(debian_root sid-amd64 sid amd64 libc6-dbg openjdk-{26,27}-jdk-headless +openjdk-{26,27}-source) || return
  home=$root/usr/lib/jvm/java-$1-openjdk-amd64
  for program in "$home"/bin/{java,javac,jar,jcmd,jfr,jlink} "$home/lib/jspawnhelper"; do
    [[ $(patchelf --print-interpreter "$program") != "$root"/* ]] || continue
    patchelf --force-rpath --set-rpath "\$ORIGIN/../lib:$root/usr/lib/x86_64-linux-gnu" "$program" || return
    patchelf --set-interpreter "$root/usr/lib/x86_64-linux-gnu/ld-linux-x86-64.so.2" "$program" || return
  done
  # Debian's own link to it leads nowhere.
  ln -sfn "../../openjdk-$1/lib/src.zip" "$home/lib/src.zip"
  echo "$home"
}

# jdk_home VERSION prints the home of that JDK for x86-64, which it installs if need be. 17 is one of the test packages.
jdk_home() {
  local prefix
  case $1 in
    17) echo /usr/lib/jvm/java-17-openjdk-amd64 ;;
    26 | 27) sid_jdk "$1" ;;
    *)
      prefix=$(conda_prefix "jdk$1" --no-deps "openjdk=$1") || return
      if [[ -d $prefix/lib/jvm ]]; then echo "$prefix/lib/jvm"; else echo "$prefix"; fi
      ;;
  esac
}

# jdk_homes VERSION... prints their homes, separated by colons.
jdk_homes() {
  local version home homes=
  for version; do
    home=$(jdk_home "$version") || return
    homes+=${homes:+:}$home
  done
  echo "$homes"
}

# jmh_jars prints a folder with JMH's jars, which Debian 12 lacks.
jmh_jars() {
  local root
  root=$(debian_root sid-jmh sid amd64 +libjmh-java +libjoptsimple-java +libcommons-math3-java) || return
  echo "$root/usr/share/java"
}

# aarch64_jdk_root VERSION prints a root that has that JDK for aarch64. Source cross.sh first.
aarch64_jdk_root() {
  if (($1 == 17)); then
    library_root aarch64
  else
    debian_root "sid-arm64-jdk$1" sid arm64 libc6-dbg "openjdk-$1-jdk-headless"
  fi
}
