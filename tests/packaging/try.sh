#!/usr/bin/env bash
# Usage: try.sh WAY BUILD_DIR [CMAKE OPTION]...
# Takes the Tenon of BUILD_DIR as a user would, from one of its archives, outside the checkout.
set -euo pipefail
way=$1 build=$2 options=("${@:3}")
here=$(dirname "$(realpath "$0")")
work=$(mktemp --directory)
trap 'rm -rf "$work"' EXIT
cd "$work"

# Unpacks the archive that a CPack configuration makes into the folder $2.
unpack() {
  cpack --config "$build/$1" -B archive
  mkdir "$2"
  tar xf archive/*.tar.gz --strip-components=1 --directory "$2"
}

build_and_test() {
  cmake -S "$here/$1" -B "$1" "${options[@]}" "${@:2}"
  cmake --build "$1"
  ctest --test-dir "$1" --output-on-failure --no-tests=error
}

# The parent's installation is moved, and is all that is left of it.
parent_and_grandchild() {
  build_and_test parent -DCMAKE_INSTALL_PREFIX="$work/first" -DCMAKE_INSTALL_RPATH=\$ORIGIN "$@"
  cmake --install parent >/dev/null
  mv first moved
  rm -rf parent tenon
  build_and_test grandchild -DCMAKE_PREFIX_PATH="$work/moved"
}

# Only the options say where Kokkos is.
unset CMAKE_PREFIX_PATH
case $way in
  binary_archive)
    prefix=$work/${PREFIX_NAME:?}
    unpack CPackConfig.cmake "$prefix"
    "$prefix/bin/tenon" solve elasticity "$prefix/share/tenon/meshes/bracket.msh" --young 210e9 \
      --fix fixed --traction load=0,0,-1e6 --json | grep '"energy": *0\.03340383'
    "$prefix/libexec/tenon/own_elements"
    build_and_test installed -DCMAKE_PREFIX_PATH="$prefix"
    ;;
  add_subdirectory)
    unpack CPackSourceConfig.cmake tenon
    [[ ! -e tenon/.git && ! -e tenon/build ]]
    parent_and_grandchild -DTENON_SOURCE="$work/tenon"
    ;;
  core_alone)
    unpack CPackSourceConfig.cmake tenon
    build_and_test core_alone -DTENON_SOURCE="$work/tenon"
    ;;
  fetch_content)
    unpack CPackSourceConfig.cmake tenon
    git -C tenon init --quiet --initial-branch=main
    git -C tenon add --all
    git -C tenon -c user.name=test -c user.email=test@example.invalid commit --quiet --message=Tenon
    parent_and_grandchild -DTENON_GIT="file://$work/tenon"
    ;;
  *) echo "There is no way named $way." >&2; exit 2 ;;
esac
