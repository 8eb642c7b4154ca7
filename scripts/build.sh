#!/usr/bin/env bash
# Configures and builds, with as many compilers as the cores and the memory allow.
#
# Usage: build.sh BUILD_DIR [CMAKE_OPTION...] [-- TARGET...]
set -euo pipefail
# shellcheck source=scripts/machine.sh
source "$(dirname "$0")/machine.sh"

build=$1
options=()
while shift && [[ $# -gt 0 && $1 != -- ]]; do options+=("$1"); done
targets=("${@:2}")

# ccache takes paths below its base as relative, and so shares objects with copies of the checkout.
CCACHE_BASEDIR=$(realpath "$(dirname "$0")/..")
export CCACHE_BASEDIR

"$(dirname "$0")/configure.sh" "$build" "${options[@]}"
cmake --build "$build" --parallel "$(job_count)" --target "${targets[@]:-all}"
