#!/usr/bin/env bash
# Where there is nvcc, installs the wheels of NVSHMEM and NCCL into build-wheels/, unless the build
# would find them anyway. A wheel that cannot be installed only leaves its transport out.
#
#   CMAKE_FLAGS  the build's options, which may turn a library off or say where it is
set -euo pipefail
cd "$(dirname "$0")/.."

nvcc=$(scripts/find-nvcc.sh) || exit 0
cuda=$("$nvcc" --version | sed -nE 's/.*release ([0-9]+).*/\1/p')
((cuda >= 12)) || exit 0
mapfile -t definitions < <(grep -oE -- '-D[^ ]+=[^ ]*' <<<"${CMAKE_FLAGS:-}")

for name in nvshmem nccl; do
  if grep -qiE "GRIDLOOM_(CUDA|$name)=(OFF|0|FALSE|NO)" <<<"${CMAKE_FLAGS:-}" ||
    cmake "${definitions[@]}" -DPACKAGE=$name -DCUDA="$cuda" -DCUDA_HOME="${nvcc%/bin/*}" \
      -P scripts/is-installed.cmake &>/dev/null; then
    continue
  fi
  # pip does not merge into a folder, so each wheel has one of its own.
  scripts/install-wheel.sh "nvidia-$name-cu$cuda" "build-wheels/cu$cuda/$name" ||
    echo "Going on without ${name^^}, which could not be installed."
done
