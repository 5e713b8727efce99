# shellcheck shell=bash
# What the scripts share. Sourcing it moves to the root of the project.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit
source scripts/packages.sh

build_dir=$(realpath -m "${BUILD_DIR:-build}")

say() {
  printf '== %s\n' "$*" >&2
}

die() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}

# Prints those of the given entries of packages.sh that are not installed.
missing_packages() {
  local entry
  for entry in "$@"; do
    if [[ $entry == *:* ]] && command -v "${entry#*:}" >/dev/null; then continue; fi
    [[ $(dpkg-query -W -f '${db:Status-Status}\n' "${entry%:*}" 2>/dev/null) =~ (^|$'\n')installed ]] || echo "${entry%:*}"
  done | sort -u
}

install_packages() {
  local missing as_root=()
  mapfile -t missing < <(missing_packages "$@")
  ((${#missing[@]} > 0)) || return 0
  if ! command -v apt-get >/dev/null; then
    say "There is no apt-get here. Going on as if the equivalents of these were installed: ${missing[*]}"
    return 0
  fi
  if ((EUID != 0)); then
    command -v sudo >/dev/null || die "packages are missing and there is no sudo; as root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  say "Installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}"
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=300)
  "${apt[@]}" update >&2 || say "apt-get update failed; trying with the package lists as they are"
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >&2
}

install_node_modules() {
  [[ node_modules/.package-lock.json -nt package-lock.json ]] && return 0
  say "Installing the viewer's test and lint tools into node_modules/ with npm ci"
  npm ci --no-audit --no-fund >&2
}

# configure [CMAKE_ARGUMENT...]. A folder that was configured before keeps its generator and its launcher.
configure() {
  local first_time=() extra
  if [[ ! -f $build_dir/CMakeCache.txt ]]; then
    if command -v ninja >/dev/null; then first_time+=(-G Ninja); fi
    if command -v ccache >/dev/null; then first_time+=(-DCMAKE_{C,CXX}_COMPILER_LAUNCHER=ccache); fi
  fi
  read -ra extra <<<"${CMAKE_FLAGS:-}"
  cmake -S . -B "$build_dir" --log-level=WARNING "${first_time[@]}" "$@" "${extra[@]}" >&2
}

# Compilers and clang-tidy chase pointers through large heaps, and are quicker with huge pages.
with_huge_pages() {
  GLIBC_TUNABLES=glibc.malloc.hugetlb=1 "$@"
}

# shellcheck disable=SC2120 # the arguments are optional
compile() {
  with_huge_pages cmake --build "$build_dir" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" "$@" >&2
}
