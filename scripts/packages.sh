# shellcheck shell=bash
# The Debian 12 packages that each script needs. PACKAGE:COMMAND is left out when COMMAND is on PATH already.
# shellcheck disable=SC2034 # the lists are read by the scripts that source this file

library_packages=(
  libdw-dev libelf-dev libunwind-dev libcli11-dev libfmt-dev nlohmann-json3-dev
  libisal-dev libzstd-dev liblzma-dev zlib1g-dev libiberty-dev libprotozero-dev libzip-dev libcapstone-dev
  libcurl4-openssl-dev
)

build_packages=(g++ cmake:cmake ninja-build:ninja make default-jdk-headless:javac esbuild:esbuild "${library_packages[@]}")

# Real input for javac, and the source lines of libjvm and libc.
subject_packages=(openjdk-17-source openjdk-17-dbg libc6-dbg)

node_packages=(nodejs:node npm:npm)

demo_packages=("${build_packages[@]}" "${subject_packages[@]}" unzip)

unit_packages=(
  "${build_packages[@]}" openjdk-17-dbg libc6-dbg libboost-test-dev clang libclang-rt-dev llvm dwz lld xz-utils libdebuginfod1
)

test_packages=(
  "${unit_packages[@]}" "${subject_packages[@]}" "${node_packages[@]}"
  jtreg7 jq libjetty9-java libhikaricp-java libslf4j-java libdevel-nytprof-perl chromium:chromium firefox-esr:firefox-esr jruby:jruby
  rustc:rustc libh2-java libderby-java dpkg-dev file git groff-base openssl golang-1.19-go patchelf
)

# For scripts/dist, besides what it takes from conda-forge and from Debian's other processor.
dist_packages=("${build_packages[@]}" g++-aarch64-linux-gnu qemu-user musl-dev patchelf)

# For tests/platforms/.
platform_packages=("${dist_packages[@]}" musl-tools)

lint_packages=(
  "${build_packages[@]}" "${node_packages[@]}"
  libboost-test-dev clang-format clang-tidy shellcheck checkstyle jq git golang-1.19-go
)
