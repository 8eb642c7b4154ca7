#!/usr/bin/env bash
# Runs the Python tests on PyTorch's CPU tensors, and those of JAX's arrays. If the build's Python
# lacks either, it takes conda-forge's CPU builds, a 400 MB download, since PyTorch on PyPI brings
# gigabytes of CUDA.
#
# Usage: with_torch.sh BUILD_DIR
set -euo pipefail
here=$(dirname "$0")
# shellcheck source=scripts/machine.sh
source "$here/../../../scripts/machine.sh"

build=$1
python=$(cached "$build" Python_EXECUTABLE)
export PYTHONPATH=$build/python PYTHONDONTWRITEBYTECODE=1 GRIDLOOM_TIMEOUT=60 OMP_NUM_THREADS=1
export JAX_PLATFORMS=cpu

if ! "$python" -c 'import jax, torch' 2>/dev/null; then
  version=$("$python" -c 'import sysconfig; print(sysconfig.get_python_version())')
  prefix=${XDG_CACHE_HOME:-$HOME/.cache}/gridloom/frameworks-$version
  if [[ ! -d $prefix/lib/python$version/site-packages/torch ]]; then
    if ! command -v micromamba >/dev/null; then
      echo "Skipped: $python lacks PyTorch or JAX, and there is no micromamba to install them."
      exit 0
    fi
    micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge \
      "python=$version" pytorch-cpu jax 'jaxlib=*=cpu*'
  fi
  PYTHONPATH+=:$("$python" -c 'import sysconfig; print(sysconfig.get_path("platlib"))')
  python=$prefix/bin/python
fi

run() { launch "$build" 3 "$python" -m mpi4py "$@"; }
torchrun() {
  GLOO_SOCKET_IFNAME=lo UCX_NET_DEVICES=lo "$python" -m torch.distributed.run --nproc-per-node 3 \
    --rdzv-backend c10d --rdzv-endpoint 127.0.0.1:0 --local-addr 127.0.0.1 "$@"
}

run -m pytest "$here" --framework=torch
run "$here/leave.py" torch host
run "$here/import_order.py" torch-first host
run "$here/import_order.py" gridloom-first host
torchrun "$here/without_mpi.py"

example=("$here/../../../examples/python/initial_field.py" --size 32 --plot "$build/loss.svg")
run "${example[@]}"
torchrun "${example[@]}"
