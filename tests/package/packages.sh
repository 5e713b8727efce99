#!/usr/bin/env bash
# packages.sh BUILD_DIR JDK_HOME: what cmake --install, the tarball and the .deb hold does the main job, somewhere else.
set -euo pipefail

build=$1
jdk=$2
# shellcheck source=tests/package/checks.sh
source "$(dirname "$0")/checks.sh"

# dpkg on a root of its own. That starts with this machine's list of packages, which must meet the dependencies.
scratch_dpkg() {
  PATH=$scratch/stand-ins:$PATH dpkg --root="$scratch/root" --log="$scratch/dpkg.log" --path-include='*' \
    --force-not-root,bad-path,script-chrootless "$@" >dpkg.out 2>&1 || fail "dpkg $*: $(grep -v 'files list file' dpkg.out)"
}

# The root has no shell, so the package's scripts run outside it. CPack's only call ldconfig, which gets a stand-in.
prepare_root() {
  local other
  dpkg-deb --control "$1" control
  other=$(find control -type f -executable -exec cat {} + | grep -vE '^(#!/bin/sh|set -e|if \[ .* \]; then|\s*ldconfig|fi|)$' || true)
  [[ -z $other ]] || fail "the .deb's scripts might change this machine: $other"
  mkdir -p stand-ins root/var/lib/dpkg/{info,updates}
  ln -s /bin/true stand-ins/ldconfig
  cp /var/lib/dpkg/status root/var/lib/dpkg/
}

check_oldest_glibc() {
  local needed built_on stated_build stated
  needed=$(objdump -T "$build/lib/libhotseam.so" | grep -oP 'GLIBC_\K[0-9.]+' | sort -V | tail -1)
  built_on=$(getconf GNU_LIBC_VERSION)
  stated_build=$(grep -oP 'Built with \Kglibc [0-9.]+[0-9]' "$here/../../docs/install.md")
  stated=$(grep -oP 'runs on glibc \K[0-9.]+(?= or later)' "$here/../../docs/install.md")
  echo "Built with $built_on, the agent needs glibc $needed"
  if [[ $built_on != "$stated_build" ]]; then
    echo "NOT CHECKED: docs/install.md gives the oldest glibc for a build with $stated_build"
  elif [[ $needed != "$stated" ]]; then
    fail "docs/install.md says glibc $stated, but the agent imports: $(objdump -T "$build/lib/libhotseam.so" | grep -F "GLIBC_$needed")"
  fi
}

check_oldest_glibc

cmake --install "$build" --prefix installed >/dev/null
check install installed

cpack --config "$build/CPackConfig.cmake" -B packages
tar -xzf packages/hotseam-*.tar.gz
check tarball hotseam-*-linux-x86_64

depends=$(dpkg-deb --field packages/hotseam_*.deb Depends)
[[ $depends == *libdw1* && $depends == *libunwind8* && $depends == *libzip* ]] || fail "the .deb depends on: $depends"
prepare_root packages/hotseam_*.deb
scratch_dpkg --install packages/hotseam_*.deb
cp -a root/usr usr
check deb usr
scratch_dpkg --purge hotseam
left=$(find root ! -type d ! -path 'root/var/*')
[[ -z $left ]] || fail "removing the .deb left: $left"
