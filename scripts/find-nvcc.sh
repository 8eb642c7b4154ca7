#!/usr/bin/env bash
# Prints the path of the CUDA compiler that a new build uses, or fails. CMake, the Python build and
# the other scripts all ask here.
#
#   find-nvcc.sh [PREFIX...]  looks in these prefixes first
set -euo pipefail

folders=
for prefix in "$@" "${CUDA_HOME:-}" "${CUDA_PATH:-}"; do folders+=${prefix:+$prefix/bin:}; done
# A relative entry would name a folder of whatever is being built.
IFS=: read -ra entries <<<"$PATH"
for entry in "${entries[@]}"; do [[ $entry != /* ]] || folders+=$entry:; done

PATH=$folders/usr/local/cuda/bin
command -v "${CUDACXX:-nvcc}"
