#!/usr/bin/env bash
# Configures a CMake build. One that already exists keeps its generator and its other options.
#
# Usage: configure.sh BUILD_DIR [CMAKE_OPTION...]
#   CMAKE_FLAGS  more options, split at spaces; those on the command line win
set -euo pipefail

build=$1
shift

# CMake reads these only when it creates a build.
if command -v ninja >/dev/null; then export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}; fi
if command -v ccache >/dev/null; then
  export CMAKE_CXX_COMPILER_LAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER-ccache}
  export CMAKE_CUDA_COMPILER_LAUNCHER=${CMAKE_CUDA_COMPILER_LAUNCHER-ccache}
fi

read -ra flags <<<"${CMAKE_FLAGS:-}"
cmake -S "$(dirname "$0")/.." -B "$build" "${flags[@]}" "$@"
