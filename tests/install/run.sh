#!/usr/bin/env bash
# Installs a finished build, moves the prefix, and uses it from outside the checkout with no GPU.
#
# Usage: run.sh BUILD_DIR
set -euo pipefail

checkout=$(realpath "$(dirname "$0")/../..")
# shellcheck source=scripts/machine.sh
source "$checkout/scripts/machine.sh"

die() {
  echo "run.sh: $1" >&2
  exit 1
}

[[ $# -eq 1 ]] || die "usage: run.sh BUILD_DIR"
build=$(realpath "$1")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export CUDA_VISIBLE_DEVICES=

echo "Installing, and moving the prefix"
cmake --install "$build" --prefix "$scratch/original" >/dev/null
mv original moved
library=moved/$(cached "$build" CMAKE_INSTALL_LIBDIR)/libgridloom.so
if grep -rIF -e "$checkout" -e "$build" -e "$scratch/original" moved; then
  die "the package holds the absolute paths above"
fi

echo "Checking what the library exports and needs"
symbols=$(nm --dynamic --defined-only --demangle --format=just-symbols "$library")
if grep -Ev '^((typeinfo|typeinfo name|vtable) for )?gridloom::' <<<"$symbols"; then
  die "the symbols above are exported, but are not Gridloom's"
fi
if readelf --dynamic "$library" moved/bin/gridloom | grep -E 'NEEDED.*lib(cuda|nvidia)'; then
  die "the package cannot start without the GPU libraries above"
fi

echo "Building a project against the package"
cp -r "$checkout/tests/install/consumer" .
cmake -S consumer -B consumer/build --log-level=WARNING -DCMAKE_PREFIX_PATH="$scratch/moved" \
  -DCMAKE_CXX_COMPILER="$(cached "$build" CMAKE_CXX_COMPILER)" \
  -DMPI_CXX_COMPILER="$(cached "$build" MPI_CXX_COMPILER)"
cmake --build consumer/build --parallel "$(job_count)"

echo "Running it, and the installed command"
launch "$build" 4 consumer/build/transpose
launch "$build" 1 moved/bin/gridloom info
echo "The installed package works."
