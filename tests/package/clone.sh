#!/usr/bin/env bash
# clone.sh SOURCE_DIR BUILD_DIR JDK_HOME: the commands of docs/install.md, on a clone of a git URL, give a hotseam that
# does the main job once the clone is gone.
set -euo pipefail

source=$1
build=$2
jdk=$3
# shellcheck source=tests/package/checks.sh
source "$(dirname "$0")/checks.sh"

# No setting of the user's applies, and the source may be another user's.
unset "${!GIT_@}" BUILD_DIR DESTDIR XDG_CONFIG_HOME
export HOME=$scratch/home GIT_CONFIG_NOSYSTEM=1
mkdir "$HOME"
git config --global safe.directory "$(realpath "$source")"
git config --global user.name test
git config --global user.email test@example.invalid

# A new repository of the files as they are now, so that uncommitted changes count and the history plays no part.
git init --quiet --bare --initial-branch=main origin.git
origin=(git -C "$source" --git-dir="$scratch/origin.git" --work-tree=.)
if [[ -e $source/.git ]] && git -C "$source" ls-files -z >files; then
  echo "Cloning the files that git tracks in $source. One that was never given to 'git add' is missing."
else
  echo "$source is no git repository: cloning one made of all its files that .gitignore allows."
  "${origin[@]}" ls-files -z --others --exclude-standard --exclude="/${build#"$source"/}/" >files
fi
"${origin[@]}" update-index --add --remove -z --stdin <files
"${origin[@]}" commit --quiet --message 'The files under test'

# The clone is configured as the build under test was, and takes those of its objects that would come out the same.
{
  sed -nE 's/^(HOTSEAM_(WERROR|BY_FOLDER)|CMAKE_(BUILD_TYPE|CXX_COMPILER|CXX_FLAGS[A-Z_]*)):[A-Z]+=(.*)/set(\1 [[\4]] CACHE STRING "" FORCE)/p' \
    "$build/CMakeCache.txt"
  echo "set(CMAKE_CXX_COMPILER_LAUNCHER [[$here/reuse_object.sh;$source;$build;$scratch]] CACHE STRING \"\" FORCE)"
} >settings.cmake
touch commands.txt inputs.txt reused compiled
if [[ -f $build/build.ninja ]]; then
  ninja -C "$build" -t commands hotseam hotseam_library | tr -d '\\"' >commands.txt
  ninja -C "$build" -t deps | grep -v '^ */usr/\(include\|lib\)/' >inputs.txt
fi

steps=$(sed -n '/^git clone URL/,/^```/p' "$source/docs/install.md" | sed '$d')
[[ $steps == *'cmake --install'* ]] || fail "docs/install.md has no block from 'git clone URL' to 'cmake --install'"
URL=file://$scratch/origin.git JAVA_HOME=$jdk CMAKE_FLAGS='-C ../settings.cmake' \
  bash -ex -c "${steps/URL/\"\$URL\"}" >log 2>&1 || fail "installing from a clone: $(tail -n 40 log)"
echo "The clone's build took $(wc -l <reused) objects from $build, and compiled $(wc -l <compiled): $(xargs <compiled)"

rm -rf hotseam
check clone "$HOME/.local"
