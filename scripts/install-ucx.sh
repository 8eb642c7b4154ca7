#!/usr/bin/env bash
# Installs the current UCX from conda-forge, and prints its prefix for CMake's UCX_ROOT. Without
# micromamba it prints nothing, and the build takes the system's UCX.
#
# Usage: install-ucx.sh
set -euo pipefail

cache=$HOME/.cache
[[ ${XDG_CACHE_HOME:-} != /* ]] || cache=$XDG_CACHE_HOME
prefix=$cache/gridloom/ucx
if [[ ! -f $prefix/include/ucp/api/ucp.h ]]; then
  if ! command -v micromamba >/dev/null; then
    echo "There is no micromamba, so the system's UCX is used." >&2
    exit 0
  fi
  micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge ucx >&2
fi
echo "$prefix"
