#!/usr/bin/env bash
# Checks both sides of the boundary of the granularity workaround with NVIDIA's own wheels, and that
# the transport compiles against the headers of each. Skips what cannot be installed. Needs no GPU.
#
# Usage: real_versions.sh BUILD_DIR
set -euo pipefail
build=$(realpath "$1")
cd "$(dirname "$0")/../.."
# shellcheck source=scripts/machine.sh
source scripts/machine.sh

# Compiles the transport as the build does, but with the headers in $1 for its own.
compile_against() {
  jq -r '.[] | select(.command | test("gridloom_common.dir/.*transport.nvshmem")) | .command' \
    "$build/compile_commands.json" >"$build/nvshmem_commands"
  if ! grep -q finder.cpp "$build/nvshmem_commands"; then
    echo "Not compiled: this build has no NVSHMEM transport."
    return
  fi
  sed "s|$(cached "$build" GRIDLOOM_NVSHMEM_INCLUDE)|$1|; s| -o [^ ]*| -fsyntax-only|" \
    "$build/nvshmem_commands" | bash -e
}

# Usage: check VERSION GRANULARITY NOTICES
check() {
  local folder=$PWD/build-wheels/nvshmem-$1 home report
  home=$folder/nvidia/nvshmem
  if [[ ! -d $home ]] && ! scripts/install-wheel.sh "nvidia-nvshmem-cu12==$1" "$folder"; then
    echo "Skipped NVSHMEM $1, which could not be installed."
    return
  fi
  report=$(env -i NVSHMEM_HOME="$home" "$build/bin/finding_probe_cuda12" nvshmem 2>&1) || true
  echo "$report"
  grep -qx "version $1" <<<"$report"
  grep -qx "granularity $2" <<<"$report"
  [[ $(grep -c "can crash" <<<"$report") == "$3" ]]
  compile_against "$home/include"
}

cmake --build "$build" --target finding_probe_cuda12
check 3.2.5 2147483648 1
check 3.3.24 unset 0
