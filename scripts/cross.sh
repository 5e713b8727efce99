# shellcheck shell=bash
# Toolchains and libraries for the downloads, on Debian 12 for x86-64. Source common.sh first.
# shellcheck disable=SC2034,SC2154 # it shares variables with the scripts that source it

source scripts/roots.sh

dist_dir=$build_dir/dist

# old_glibc_toolchain PROCESSOR prints the start of the names of a GCC whose programs need only glibc 2.17.
old_glibc_toolchain() {
  local prefix platform=linux-${1/x86_64/64}
  prefix=$(conda_prefix "gcc-$1" "gxx_impl_$platform=14" "sysroot_$platform=2.17") || return
  echo "$prefix/bin/$1-conda-linux-gnu"
}

# library_root PROCESSOR prints the folder with Debian's libraries for it. That of aarch64 also has JDK 17.
library_root() {
  if [[ $1 == x86_64 ]]; then
    echo /
  else
    debian_root bookworm-arm64 bookworm arm64 "${library_packages[@]}" libboost-test-dev libc6-dbg musl-dev openjdk-17-jdk-headless
  fi
}

# configure_old_glibc PROCESSOR configures $build_dir for the agent alone.
configure_old_glibc() {
  local tools
  tools=$(old_glibc_toolchain "$1") || return
  configure -DHOTSEAM_AGENT_ONLY=ON -DCMAKE_BUILD_TYPE=Release "-DCMAKE_CXX_FLAGS_RELEASE=-O2 -DNDEBUG" \
    -DCMAKE_SYSTEM_NAME=Linux "-DCMAKE_SYSTEM_PROCESSOR=$1" "-DCMAKE_C_COMPILER=$tools-gcc" "-DCMAKE_CXX_COMPILER=$tools-g++" \
    -DCMAKE_SKIP_RPATH=ON "-DCMAKE_CXX_FLAGS=$(hardening_flags "$1")" "${@:2}"
}

# configure_aarch64 [CMAKE_ARGUMENT...] configures $build_dir with Debian's cross compiler.
# shellcheck disable=SC2120 # the arguments are optional
configure_aarch64() {
  local root
  root=$(library_root aarch64) || return
  configure -DCMAKE_BUILD_TYPE=Release "-DCMAKE_CXX_FLAGS_RELEASE=-O2 -DNDEBUG" \
    -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 "-DCMAKE_SYSROOT=$root" \
    -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++ \
    -DCMAKE_FIND_ROOT_PATH_MODE_PROGRAM=NEVER -DCMAKE_FIND_ROOT_PATH_MODE_{LIBRARY,INCLUDE}=ONLY \
    "-DCMAKE_CXX_FLAGS=$(hardening_flags aarch64)" "-DCMAKE_CROSSCOMPILING_EMULATOR=qemu-aarch64;-L;$root" "$@"
}

hardening_flags() {
  [[ $1 != aarch64 ]] || echo -mbranch-protection=pac-ret
}
