#!/usr/bin/env bash
# Runs the heat solver, on the GPU too if there is one, and a short benchmark.
#
# Usage: demo.sh BUILD_DIR
set -euo pipefail
# shellcheck source=scripts/machine.sh
source "$(dirname "$0")/machine.sh"

build=$1
ranks=$(($(nproc) < 4 ? 2 : 4))

show() {
  printf '\n$ mpiexec -n %d %s\n' "$ranks" "$*"
  launch "$build" "$ranks" "$@"
}

show "$build/bin/05_heat"

info=$(launch "$build" 1 "$build/bin/gridloom" info)
if grep -Eq '^ +GPU +usable' <<<"$info"; then
  show "$build/bin/05_heat" --device
fi

show "$build/bin/gridloom" bench transpose --size 128 --budget 1
