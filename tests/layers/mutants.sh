#!/usr/bin/env bash
# Checks that check.sh objects to each of a few leaks, made in a copy of the checkout.
#
# Usage: mutants.sh CHECKOUT
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -r "$1"/{src,include,frontends,examples} "$scratch"

while read -r folder line; do
  mkdir -p "$scratch/$folder"
  echo "$line" >"$scratch/$folder/leak.hpp"
  if output=$("$(dirname "$0")/check.sh" "$scratch") || [[ $output != *"$folder/"* ]]; then
    echo "This went unnoticed in $folder: $line"
    exit 1
  fi
  rm "$scratch/$folder/leak.hpp"
done <<'LEAKS'
src/kernels      #include "group/group.hpp"
src/api          #include "io/header.hpp"
src/tune         #include "io/header.hpp"
src/device       #include "../executor/resources.hpp"
src/executor     #include <cuda_runtime.h>
src/executor     #include "transport/mpi/mpi.hpp"
src/geometry     #include <gridloom/context.hpp>
src/geometry     MPI_Comm comm;
src/io           MPI_Barrier(comm);
src/schedule     #include "device/runtime.hpp"
include/gridloom #include "api/runtime.hpp"
frontends        #include "api/access.hpp"
src/stray        #pragma once
LEAKS
