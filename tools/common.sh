# shellcheck shell=bash
# What the scripts in this folder share: installing packages, and keeping the build current.
# Nothing here reads stdin or writes stdout, which belong to the user's program.
set -euo pipefail

root=$(CDPATH='' cd -P -- "${BASH_SOURCE[0]%/*}/.." && pwd)
if [[ -n ${HF_BUILD_DIR:-} ]]; then
  build=$(realpath -m -- "$HF_BUILD_DIR")
elif [[ -w $root ]]; then
  build=$root/build
else
  build=${XDG_CACHE_HOME:-$HOME/.cache}/hfc/build-$(cksum <<<"$root" | cut -d' ' -f1)
fi

say() { printf '%s: %s\n' "${0##*/}" "$*" >&2; }
die() { say "error: $*"; exit 1; }

# quietly WHAT COMMAND...: shows the command's output only if it fails.
quietly() {
  local what=$1 log=$build/last-step.log
  shift
  "$@" </dev/null >"$log" 2>&1 9>&- && return
  tail -n 60 "$log" >&2
  die "$what failed; the whole log is $log"
}

# locked COMMAND...: one at a time, however many scripts are started together.
locked() {
  mkdir -p -- "$build"
  (flock 9; "$@") 9>"$build/.lock"
}

# install_packages SECTION...: of tools/packages.txt.
install_packages() {
  command -v dpkg-query >/dev/null || return 0  # Elsewhere, CMake says what it lacks.
  local section package missing=() as_root=()
  for section in "$@"; do
    while read -r package; do
      [[ $(dpkg-query -W -f '${Status}' "$package" 2>/dev/null) == *"ok installed"* ]] ||
        missing+=("$package")
    done < <(awk -v want="[$section]" '/^\[/ { at = $1; next } at == want && /^[a-z]/ { print $1 }' \
      "$root/tools/packages.txt")
  done
  ((${#missing[@]})) || return 0
  say "installing with apt-get: ${missing[*]}"
  local log=$build/packages.log
  ((EUID == 0)) || as_root=(sudo)
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -y -o DPkg::Lock::Timeout=600)
  # Services that a package starts must not inherit our lock.
  if ! { "${apt[@]}" update; "${apt[@]}" install --no-install-recommends "${missing[@]}"; } \
    </dev/null >"$log" 2>&1 9>&-; then
    tail -n 5 "$log" >&2
    say "that failed; going on in case they were installed another way. As root, run:"
    say "  apt-get install ${missing[*]}"
  fi
}

# conda_install FOLDER PROGRAM PACKAGE...: for what Debian 12 lacks. Sees to it that the program is in
# $build/FOLDER/bin. Fails if that would take micromamba, and there is none.
conda_install() {
  local folder=$build/$1 program=$2
  shift 2
  [[ -x $folder/bin/$program ]] && return
  command -v micromamba >/dev/null || return
  say "installing $* from conda-forge in $folder"
  locked quietly "installing $*" micromamba create -y -p "$folder" -c conda-forge "$@" || exit
}

# conda_program PROGRAM PACKAGE: puts the program on PATH, by way of conda_install if need be.
conda_program() {
  command -v "$1" >/dev/null && return
  conda_install "$1" "$1" "$2" || return
  # The package's folder may hold other programs too, which must not hide the system's.
  PATH=$PATH:$build/$1/bin
}

# configure OPTION...: makes the build folder, or changes its options.
configure() {
  local cache=$build/CMakeCache.txt options=("$@")
  # A build folder cannot follow a checkout that was moved or copied.
  if [[ -e $cache ]] && ! { grep -qxF "CMAKE_HOME_DIRECTORY:INTERNAL=$root" "$cache" &&
    grep -qxF "CMAKE_CACHEFILE_DIR:INTERNAL=$build" "$cache"; }; then
    rm -rf -- "$cache" "$build/CMakeFiles" "$build/build.ninja"
  fi
  if [[ ! -e $cache ]]; then
    options=(-G Ninja -DBUILD_TESTING=OFF -DCMAKE_EXPORT_COMPILE_COMMANDS=ON "$@")
  elif (($# == 0)) && [[ -e $build/build.ninja || -e $build/Makefile ]]; then
    return
  fi
  quietly "configuring" cmake -S "$root" -B "$build" "${options[@]}"
}

# Much faster than asking the build system. A folder is newer if a file was added or removed.
compiler_is_current() {
  local stamp=$build/.hfc-built
  [[ -x $build/bin/hfc && -e $stamp && $(<"$stamp") == "$root" ]] &&
    [[ -z $(find "$root"/{CMakeLists.txt,compiler,grammar,runtime,python/native,tools/cmake} -newer "$stamp" -print -quit) ]]
}

# build_target TARGET: one that includes hfc.
build_target() {
  printf '%s' "$root" >"$build/.hfc-building"  # Dated now, so an edit during the build counts.
  quietly "the build" cmake --build "$build" --parallel "$(nproc)" --target "$1"
  mv -- "$build/.hfc-building" "$build/.hfc-built"
}

update_compiler() {
  compiler_is_current && return  # Another run built it while we waited.
  install_packages build
  if [[ -x $build/bin/hfc ]]; then
    say "updating the compiler"
  else
    say "building the compiler in $build; this takes a few minutes, once"
  fi
  configure
  build_target hfc
}

ensure_compiler() { compiler_is_current || locked update_compiler; }

# Debian 12 has no Arrow.
install_arrow() {
  [[ -e $build/arrow/lib/libparquet.so || -e /usr/include/parquet || -e /usr/local/include/parquet ]] && return
  command -v micromamba >/dev/null || return
  say "installing Apache Arrow from conda-forge in $build/arrow"
  quietly "installing Arrow" micromamba create -y -p "$build/arrow" -c conda-forge 'libarrow>=21' libparquet
}

# build_extra NAME: one of runtime/Extras.cmake, with the library that it needs.
build_extra() {
  if [[ $1 == arrow ]]; then
    install_arrow || die "Parquet and Arrow files need Apache Arrow: install it, or micromamba to get it with"
  else
    install_packages "$1"
  fi
  say "building the part for $1"
  quietly "configuring" cmake -S "$root" -B "$build"
  quietly "the build" cmake --build "$build" --parallel "$(nproc)" --target "hf_$1"
  touch -- "$build/.extra-$1"
}

ensure_extra() { [[ $build/.extra-$1 -nt $build/.hfc-built ]] || locked build_extra "$1"; }

# build_everything OPTION...: the compiler and the tests.
build_everything() {
  install_packages build test cluster tls postgres web mpi
  install_arrow || say "skipping Parquet and Arrow: Apache Arrow is missing, and so is micromamba to install it with"
  say "building in $build"
  configure -DBUILD_TESTING=ON "$@"
  build_target all
}
