# shellcheck shell=bash
# Sourced: sets up this shell for several ranks on one GPU. An MPS daemon that `switch_mps` starts is
# stopped when the shell exits, and the folder `scratch` is removed.

export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_mpi_yield_when_idle=1
export OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_hwloc_base_binding_policy=none
export PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
export PRTE_MCA_hwloc_default_binding_policy=none
# All ranks are on this machine, so the vendors' libraries need no network but the loopback.
export NVSHMEM_REMOTE_TRANSPORT=none NVSHMEM_BOOTSTRAP_UID_SOCK_IFNAME=lo NVSHMEM_DISABLE_NCCL=1
# A hundred calls on the network route are more launches than CUDA queues by default.
export CUDA_SCALE_LAUNCH_QUEUES=4x
export NCCL_SOCKET_IFNAME=lo NCCL_IB_DISABLE=1 UCX_NET_DEVICES=lo
gpus=${CUDA_VISIBLE_DEVICES:-0}
gpu=${gpus%%,*}
export CUDA_VISIBLE_DEVICES=$gpu
gpus=${HIP_VISIBLE_DEVICES:-$gpus}
export HIP_VISIBLE_DEVICES=${gpus%%,*}

scratch=$(mktemp -d)
logs=${LOG_DIR:-$scratch}
mkdir -p "$logs" "$scratch/pipes"
# With a pipe folder of its own, this script meets no MPS daemon but the one that it starts.
export CUDA_MPS_PIPE_DIRECTORY=$scratch/pipes CUDA_MPS_LOG_DIRECTORY=$logs
mps=off
vendor=nvidia

# Usage: switch_mps on|off
switch_mps() {
  [[ $1 != "$mps" && $vendor == nvidia ]] || return 0
  if [[ $1 == on ]]; then
    nvidia-cuda-mps-control -d || return
    CUDA_VISIBLE_DEVICES=0 # The daemon numbers the GPUs that it was given from 0.
  else
    CUDA_VISIBLE_DEVICES=$gpu
    echo quit | timeout 30 nvidia-cuda-mps-control || return
  fi
  mps=$1
}

trap 'switch_mps off || true; rm -rf "$scratch"' EXIT
