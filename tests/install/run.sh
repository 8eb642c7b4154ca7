#!/usr/bin/env bash
# Installs Gridloom in each way that users do, and runs programs on it outside the checkout, on
# several ranks and with no GPU. fetch and git build without CUDA.
#
# Usage: run.sh BUILD_DIR [ROUTE...]
#   package  install the finished build, move it, and use it with find_package and with pkg-config
#   decomp2d only the last part of that: the drop-in for 2DECOMP&FFT
#   options  an installation in brief, for a build with each option off in turn, in build-options/
#   fetch    FetchContent, from a git URL
#   wheel    a wheel that is built from the source distribution, and fresh.sh on it
#   git      pip install, from a git URL
#
#   VENV     an environment that has build, auditwheel and patchelf (default: build-venv)
set -euo pipefail

checkout=$(realpath "$(dirname "$0")/../..")
# shellcheck source=scripts/machine.sh
source "$checkout/scripts/machine.sh"

# The language, the library, and a program that fails unless it gets the right answer.
programs=(
  "CXX     gridloom      transpose.cpp"
  "CXX     fft           fft.cpp"
  "C       c             transpose.c"
  "C       c_fft         fft.c"
  "C       cudecomp      drop_in.c"
  "Fortran fortran       diffusion.f90"
  "Fortran fortran_fft   fft.f90"
  "Fortran cudecomp_fort drop_in.f90"
  "Fortran fortran_fft_source   fft.f90"
  "Fortran cudecomp_fort_source drop_in.f90"
)

die() {
  echo "run.sh: $1" >&2
  exit 1
}

# Shows a command's output only if it fails.
quietly() { "$@" >"$scratch/log" 2>&1 || die "$(cat "$scratch/log")"$'\n'"this failed: $*"; }

run() { quietly launch "$build" 4 "$@"; }

install_and_move() {
  rm -rf moved
  quietly cmake --install "$1" --prefix "$scratch/original"
  mv original moved
}

# Usage: with_cmake LANGUAGE LIBRARY PROGRAM [CMAKE_OPTION...]
with_cmake() {
  local compiler=CMAKE_$1_COMPILER wrapper=MPI_$1_COMPILER
  rm -rf consumer/build
  quietly cmake -S consumer -B consumer/build -DLANGUAGE="$1" -DLIBRARY="$2" -DPROGRAM="$3" \
    -DCMAKE_PREFIX_PATH="$scratch/moved" -D"$wrapper=${wrappers[$1]}" \
    -D"$compiler=$(cached "$build" "$compiler" | grep . || command -v cc)" "${@:4}"
  quietly cmake --build consumer/build --target program
  run consumer/build/program
}

# Usage: with_pkg_config LANGUAGE PACKAGE PROGRAM
with_pkg_config() {
  local flags
  read -ra flags <<<"$(pkg-config --cflags --libs "$2")"
  [[ $1 != CXX ]] || flags+=(-std=c++20)
  quietly "${wrappers[$1]}" "consumer/$3" -o program "${flags[@]}"
  run ./program
}

# Neither program has a run path, and the one from CMake has been installed.
#
# Usage: with_decomp2d VARIANT [DEFINITION...]
with_decomp2d() {
  local home=$libdir/gridloom/decomp2d/$1 definitions=("${@:2}")
  rm -rf consumer/build
  quietly cmake -S consumer/decomp2d -B consumer/build -Ddecomp2d_DIR="$home/lib/decomp2d" \
    -DPRECISION="$(tr ' ' ';' <<<"${definitions[*]}")" -DMPI_Fortran_COMPILER="${wrappers[Fortran]}" \
    -DCMAKE_Fortran_COMPILER="$(cached "$build" CMAKE_Fortran_COMPILER)"
  quietly cmake --build consumer/build
  quietly cmake --install consumer/build --prefix "$scratch/solver"
  run solver/bin/solver
  quietly "${wrappers[Fortran]}" "${definitions[@]/#/-D}" consumer/decomp2d/solver.F90 -o program \
    -I"$home/include" -L"$home/lib" -ldecomp2d
  run ./program
  echo "  decomp2d works in the variant $1"
}

check_libraries() {
  local symbols
  if grep -rIF -e "$checkout" -e "$build" -e "$scratch/original" moved; then
    die "the package holds the absolute paths above"
  fi
  symbols=$(nm --dynamic --defined-only --demangle --format=just-symbols "$libdir/libgridloom.so")
  if grep -Ev '^((typeinfo|typeinfo name|vtable) for )?gridloom::' <<<"$symbols"; then
    die "the symbols above are exported, but are not Gridloom's"
  fi
  if find moved -type f \( -name '*.so*' -o -path '*/bin/*' \) -exec readelf --dynamic {} + |
    grep -E 'NEEDED.*lib(cuda|cufft|nccl|nv|fftw)'; then
    die "the package cannot start without the libraries above"
  fi
}

check_headers() {
  local header strict=(-fsyntax-only -Wall -Wextra -Werror -Imoved/include -DOMPI_SKIP_MPICXX)
  while read -r header; do
    printf '#include "%s"\nint main(void);\n' "$header" >alone.c
    quietly "${wrappers[CXX]}" -std=c++20 "${strict[@]}" -x c++ alone.c
    [[ $header != *.h ]] || quietly "${wrappers[C]}" -std=c99 -pedantic "${strict[@]}" alone.c
  done < <(find moved -name '*.hpp' -o -name '*.h')
}

route_package() {
  local row language library program package
  install_and_move "$build"
  check_libraries
  check_headers
  run moved/bin/gridloom info
  for row in "${programs[@]}"; do
    read -r language library program <<<"$row"
    if ! grep -qF "add_library(gridloom::$library " "$libdir/cmake/gridloom/gridloom-targets.cmake"; then
      echo "  gridloom::$library is skipped, since this build lacks it"
      continue
    fi
    package=gridloom-${library//_/-}
    with_cmake "$language" "$library" "$program"
    [[ $library == *_source ]] || with_pkg_config "$language" "${package%-gridloom}" "$program"
    echo "  gridloom::$library works"
  done
  route_decomp2d
}

route_decomp2d() {
  install_and_move "$build"
  if [[ ! -d $libdir/gridloom/decomp2d ]]; then
    echo "  decomp2d is skipped, since this build lacks Fortran"
    return
  fi
  with_decomp2d double DOUBLE_PREC
  with_decomp2d single
  with_decomp2d save_single DOUBLE_PREC SAVE_SINGLE
}

# One folder serves all of them, so that each compiles only what its option changes.
route_options() {
  local option folder=$checkout/build-options
  local automatic=(-DGRIDLOOM_{FORTRAN,UCX,NCCL,NVSHMEM,CUDA}"=AUTO")
  for option in BUILD_CLI BUILD_EXAMPLES FORTRAN UCX NCCL NVSHMEM CUDA; do
    quietly "$checkout/scripts/build.sh" "$folder" "${automatic[@]}" \
      -DGRIDLOOM_BUILD_{CLI,EXAMPLES}=ON "-DGRIDLOOM_$option=OFF"
    install_and_move "$folder"
    with_cmake CXX gridloom transpose.cpp
    echo "  GRIDLOOM_$option=OFF works"
  done
}

# A repository with the working tree as it is now, uncommitted changes too.
make_repository() {
  [[ ! -d repository ]] || return 0
  git init --quiet --initial-branch=main repository
  (cd "$checkout" && git ls-files -z --cached --others --exclude-standard |
    tar --create --null --ignore-failed-read --files-from -) | tar --extract --directory repository
  git -C repository add --all
  git -C repository -c user.name=test -c user.email=test commit --quiet --message snapshot
}

route_fetch() {
  make_repository
  with_cmake CXX gridloom transpose.cpp -DURL="file://$scratch/repository" -DGRIDLOOM_CUDA=OFF
}

# Installs into a new environment, with the dependencies that the package itself declares.
with_pip() {
  quietly "$python" -m venv --clear environment
  quietly environment/bin/python -m pip install "$@"
  quietly "$checkout/scripts/match-mpi4py.sh" environment/bin/python
  run environment/bin/python -m mpi4py consumer/transpose.py
}

# Without a target, `build` makes the source distribution, and the wheel from that.
route_wheel() {
  local gpu=host options=$CMAKE_ARGS
  if [[ $(cached "$build" CMAKE_CUDA_COMPILER) == /* ]]; then
    gpu=cuda
    options="$same -DGRIDLOOM_CUDA=ON -DCMAKE_CUDA_ARCHITECTURES=90"
  fi
  make_repository
  CMAKE_ARGS=$options quietly "$python" -m build --outdir dist repository
  with_pip dist/*.whl
  "$checkout/tests/install/fresh.sh" "$python" dist/*.whl $gpu
}

route_git() {
  make_repository
  with_pip "git+file://$scratch/repository"
}

[[ $# -ge 1 ]] || die "usage: run.sh BUILD_DIR [ROUTE...]"
build=$(realpath "$1")
routes=("${@:2}")
((${#routes[@]} > 0)) || routes=(package options fetch wheel git)
python=$(realpath --no-symlinks --canonicalize-missing "${VENV:-$checkout/build-venv}/bin/python")

cxx_wrapper=$(cached "$build" MPI_CXX_COMPILER)
declare -A wrappers=(
  [CXX]=$cxx_wrapper
  [C]=${cxx_wrapper/mpic[x+][x+]/mpicc}
  [Fortran]=$(cached "$build" MPI_Fortran_COMPILER)
)

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
cp -r "$checkout/tests/install/consumer" .
cp "$checkout"/examples/{c/transpose.c,fortran/diffusion.f90} consumer

libdir=$scratch/moved/$(cached "$build" CMAKE_INSTALL_LIBDIR)
export CUDA_VISIBLE_DEVICES='' PKG_CONFIG_PATH=$libdir/pkgconfig MPICC=${wrappers[C]}
# With the build's compiler and flags, and a folder in the same place, ccache has most objects.
CXX=$(cached "$build" CMAKE_CXX_COMPILER)
same="-DMPI_CXX_COMPILER=$cxx_wrapper -DGRIDLOOM_WERROR=$(cached "$build" GRIDLOOM_WERROR)"
CMAKE_BUILD_PARALLEL_LEVEL=$(job_count)
export CXX CMAKE_BUILD_PARALLEL_LEVEL SKBUILD_BUILD_DIR=build CMAKE_ARGS="$same -DGRIDLOOM_CUDA=OFF"
export CMAKE_FLAGS="$same ${CMAKE_FLAGS:-}"
if command -v ccache >/dev/null; then export CMAKE_{CXX,CUDA}_COMPILER_LAUNCHER=ccache; fi
export TMPDIR=$scratch CCACHE_BASEDIR=$scratch
unset PYTHONPATH

for route in "${routes[@]}"; do
  declare -F "route_$route" >/dev/null || die "there is no route \"$route\""
  echo "Route: $route"
  "route_$route"
done
echo "All of these routes work."
