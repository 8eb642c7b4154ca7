#!/usr/bin/env bash
# Configures and builds, with as many compilers as the cores and the memory allow.
#
# Usage: build.sh BUILD_DIR [CMAKE_OPTION...]
set -euo pipefail
# shellcheck source=scripts/machine.sh
source "$(dirname "$0")/machine.sh"

"$(dirname "$0")/configure.sh" "$@"
cmake --build "$1" --parallel "$(job_count)"
