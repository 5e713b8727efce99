# shellcheck shell=bash
# Other systems, unpacked into private folders: the machine's own packages stay as they are. Source common.sh first.

dev_cache=${XDG_CACHE_HOME:-$HOME/.cache}/hotseam-dev

# conda_prefix NAME ARGUMENT...: prints a folder that holds these packages of conda-forge, which it installs if need be.
conda_prefix() {
  local prefix=$dev_cache/$1
  if [[ $(cat "$prefix/.packages" 2>/dev/null) != "${*:2}" ]]; then
    command -v micromamba >/dev/null || die "'${*:2}' comes from conda-forge; install micromamba, and put it on PATH"
    say "Installing from conda-forge into $prefix: ${*:2}"
    rm -rf "$prefix"
    micromamba create --yes --quiet --override-channels -c conda-forge -p "$prefix" "${@:2}" >&2 ||
      die "micromamba could not install ${*:2}"
    echo "${*:2}" >"$prefix/.packages"
  fi
  echo "$prefix"
}

# A debugger looks for a library's symbols beside it, or else in this machine's /usr/lib/debug and not in the root's.
link_debug_files() {
  local folder
  [[ -d $1/usr/lib/debug/.build-id ]] || return 0
  for folder in "$1"/usr/lib/*-linux-gnu; do
    mkdir -p "$folder/.debug"
    ln -sfr "$1"/usr/lib/debug/.build-id/*/*.debug "$folder/.debug/"
  done
}

# debian_root NAME SUITE ARCHITECTURE PACKAGE...: prints a folder that holds these packages and all that they need.
# A package with a plus before its name comes without what it needs.
debian_root() {
  local root=$dev_cache/$1 suite=$2 architecture=$3 state mirror package whole=() alone=() archive link
  if [[ $(cat "$root/.packages" 2>/dev/null) != "${*:2}" ]]; then
    say "Unpacking from Debian $suite ($architecture) into $root: ${*:4}"
    state=$root.apt
    rm -rf "$root" "$state"
    mkdir -p "$root"/usr/{bin,sbin,lib,lib64} "$state"/{lists,archives}/partial
    ln -s usr/{bin,sbin,lib,lib64} "$root"
    touch "$state/status"
    # shellcheck disable=SC2016 # apt expands it
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | head -n 1)
    [[ -n $mirror ]] || die "apt knows no mirror of Debian; run apt-get update on a Debian system"
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main" >"$state/sources.list"
    local apt=(apt-get -qq -o "Dir::State=$state" -o "Dir::State::status=$state/status" -o "Dir::Cache=$state"
      -o "Dir::Etc::SourceList=$state/sources.list" -o Dir::Etc::SourceParts=- -o Acquire::Languages=none
      -o "APT::Architecture=$architecture" -o "APT::Architectures=$architecture" -o "APT::Sandbox::User=$(id -un)"
      -o Acquire::Retries=3)
    for package in "${@:4}"; do
      if [[ $package == +* ]]; then alone+=("${package#+}"); else whole+=("$package"); fi
    done
    (cd "$state/archives" && "${apt[@]}" update &&
      "${apt[@]}" install --download-only --no-install-recommends -y "${whole[@]}" &&
      { ((${#alone[@]} == 0)) || "${apt[@]}" download "${alone[@]}"; }) >&2 ||
      die "apt-get could not download ${*:4} from Debian $suite"
    for archive in "$state"/archives/*.deb; do
      dpkg-deb --fsys-tarfile "$archive" | tar -x --keep-directory-symlink -C "$root" || die "cannot unpack $archive"
    done
    find "$root" -type l -lname '/*' | while read -r link; do
      ln -sfnr "$root$(readlink "$link")" "$link"
    done
    link_debug_files "$root"
    rm -rf "$state"
    echo "${*:2}" >"$root/.packages"
  fi
  echo "$root"
}
