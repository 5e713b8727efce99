# shellcheck shell=bash
# The JDKs that the tests run on. Source common.sh first.

# Prints the home of a JDK from conda-forge, which it installs if need be.
conda_jdk() {
  local prefix=${XDG_CACHE_HOME:-$HOME/.cache}/hotseam-dev/jdk$1 home
  home=$prefix/lib/jvm
  (($1 > 8)) || home=$prefix
  if [[ ! -x $home/bin/javac ]]; then
    command -v micromamba >/dev/null ||
      die "JDK $1 comes from conda-forge, and micromamba is not on PATH; install it, or name JDKs in TEST_JDKS"
    say "Installing JDK $1 from conda-forge into $prefix"
    rm -rf "$prefix"
    micromamba create --yes --quiet --no-deps --override-channels -c conda-forge -p "$prefix" "openjdk=$1" >&2 ||
      die "micromamba could not install JDK $1"
  fi
  echo "$home"
}

# Prints the homes of JDK 8, 11, 17, 21 and 25, separated by colons. 17 is Debian's, one of the test packages.
five_jdks() {
  local version home homes=
  for version in 8 11 17 21 25; do
    home=/usr/lib/jvm/java-17-openjdk-amd64
    ((version == 17)) || home=$(conda_jdk "$version") || return
    homes+=${homes:+:}$home
  done
  echo "$homes"
}
