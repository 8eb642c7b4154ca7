#!/usr/bin/env bash
# Checks that includes follow the layers of docs/architecture.md, and prints each one that does not.
#
# Usage: check.sh CHECKOUT
set -euo pipefail
cd "$1"

# Each layer may include those on earlier lines. io and tune are made of public objects, such as
# contexts and plans, so they come after api, and stay apart.
layers=(support geometry schedule device kernels group symmetric transport executor api "io tune")

status=0

# Complains of each include under a path, whose name matches a pattern.
forbid() {
  local path=$1 pattern=$2 reason=$3
  if grep -rnP "^\s*#\s*include\s*[<\"]($pattern)" "${@:4}" "$path"; then
    echo "  $reason"
    status=1
  fi
}

later=" ${layers[*]} "
for level in "${layers[@]}"; do
  for layer in $level; do
    others=$(xargs <<<"${later/ $layer / }" | tr ' ' '|')
    forbid "src/$layer" "($others)/" "$layer may include only the layers before it"
  done
  later=${later/ $level / }
done

for folder in src/*/; do
  [[ " ${layers[*]} " == *" $(basename "$folder") "* ]] && continue
  echo "$folder has no place among the layers"
  status=1
done

vendor='cuda|cufft|hip/hip|nvtx'
forbid src '\.\./' "includes start from src, so that they show their layer"
forbid src "$vendor" "only device names a GPU's runtime" --exclude-dir={device,nvshmem,nccl}
forbid src/executor 'transport/\w+/' "executor does not know which transport it has"
forbid include/gridloom "$vendor|(?!gridloom/)\w+/" "public headers include no private ones"

# These public headers are plain data. The rest bring MPI or streams with them.
for layer in support geometry schedule; do
  forbid "src/$layer" \
    'mpi\.h|gridloom/(?!(axes|box|cuts|element|error|export|fft_kinds|options|parse|walls)\.hpp)' \
    "$layer knows nothing of MPI or GPUs"
done
if grep -rnE '\b(MPI_|cuda[A-Z]|hip[A-Z]|device::)' src/geometry src/schedule; then
  echo "  geometry and schedule know nothing of MPI or GPUs"
  status=1
fi

# Contexts and the tuner take the program's communicator, and hand it to a group.
if grep -rnP '\bMPI_(?!Get_library_version)\w+\(|communicator_of' src --exclude-dir={group,mpi}; then
  echo "  only group and the MPI transport call MPI"
  status=1
fi

any_layer=$(tr ' ' '|' <<<"${layers[*]}")
for folder in frontends examples; do
  forbid $folder "([./]*src/|($any_layer)/)" "$folder may include only public headers"
done
exit $status
