#!/usr/bin/env bash
# Runs the MPI suites on device memory, with several ranks sharing one GPU, with and without MPS.
# It needs only the built test program, and fails if there is no GPU.
#
# Usage: run.sh BUILD_DIR
#   MPIEXEC      the launcher (default: mpiexec)
#   RUN_SECONDS  the limit for each run (default: 120)
#   LOG_DIR      where to keep each run's output (default: a temporary folder)
set -euo pipefail

declare -A suites=(
  [all]='-Slow.*'
  [calls]='-Slow.*:Arguments.*:Settings.*:Layouts.*:Leaks.*:Lifetimes.*'
  [core]='Transposes.*:Halos.*:Overlap.*:Races.*:Streams.*:Graphs.*'
  [brief]='*.Random*:*.UnevenDivision:Overlap.FinishInAnyOrder:Streams.Between*:Graphs.*'
)

# MPS, ranks, percentage of the repetitions, suite, and any number of settings.
runs=(
  "off 4  3 core  GRIDLOOM_SYNC=signal"
  "off 3  3 brief GRIDLOOM_SYNC=barrier"
  "off 4  3 brief GRIDLOOM_SYNC=signal  GRIDLOOM_RANKS_PER_NODE=2"
  "on  4 20 all   GRIDLOOM_SYNC=signal"
  "on  4 10 calls GRIDLOOM_SYNC=barrier"
  "on  4 10 calls GRIDLOOM_SYNC=signal  GRIDLOOM_RANKS_PER_NODE=2"
  "on  6 10 brief GRIDLOOM_SYNC=barrier GRIDLOOM_RANKS_PER_NODE=4"
  "on  4 10 core  GRIDLOOM_SYNC=signal  GRIDLOOM_RANKS_PER_NODE=1"
)

die() {
  echo "run.sh: $1" >&2
  exit 1
}

[[ $# -eq 1 ]] || die "usage: run.sh BUILD_DIR"
program=$1/bin/gridloom_tests
[[ -x $program ]] || die "$program has not been built"
nvidia-smi -L 2>/dev/null | grep '^GPU' >/dev/null || die "there is no GPU here"

export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_mpi_yield_when_idle=1
export OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_hwloc_base_binding_policy=none
export PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
export PRTE_MCA_hwloc_default_binding_policy=none
export GRIDLOOM_TIMEOUT=${GRIDLOOM_TIMEOUT:-20} GTEST_COLOR=no
gpus=${CUDA_VISIBLE_DEVICES:-0}
export CUDA_VISIBLE_DEVICES=${gpus%%,*}

scratch=$(mktemp -d)
logs=${LOG_DIR:-$scratch}
mkdir -p "$logs" "$scratch/pipes"
# With a pipe folder of its own, this script meets no MPS daemon but the one that it starts.
export CUDA_MPS_PIPE_DIRECTORY=$scratch/pipes CUDA_MPS_LOG_DIRECTORY=$logs
mps=off

switch_mps() {
  [[ $1 != "$mps" ]] || return 0
  if [[ $1 == on ]]; then
    nvidia-cuda-mps-control -d || return
  else
    echo quit | timeout 30 nvidia-cuda-mps-control || return
  fi
  mps=$1
}

trap 'switch_mps off || true; rm -rf "$scratch"' EXIT

# Takes a row of the table, word by word.
launch() {
  local wanted_mps=$1 ranks=$2 percent=$3 suite=$4
  shift 4
  switch_mps "$wanted_mps" || return
  # The daemon numbers the GPUs that it was given from 0.
  [[ $mps == off ]] || set -- CUDA_VISIBLE_DEVICES=0 "$@"
  env "$@" timeout --kill-after=10 "${RUN_SECONDS:-120}" "${MPIEXEC:-mpiexec}" -n "$ranks" \
    "$program" --memory=device --repeat-percent="$percent" --gtest_filter="${suites[$suite]}"
}

summary=()
status=0
for index in "${!runs[@]}"; do
  read -ra row <<<"${runs[index]}"
  title="MPS ${row[0]}, ${row[1]} ranks, ${row[3]}, ${row[*]:4}"
  log=$logs/run-$index.log
  echo "Running: $title"
  began=$SECONDS
  if launch "${row[@]}" >"$log" 2>&1 </dev/null; then
    verdict=ok
  else
    verdict="FAILED ($?)"
    status=1
    grep -Ev '^(\[( +OK |-+| +SKIPPED )\]|$)' "$log" | tail -n 40 || true
  fi
  passed=$(grep -c '^\[ *OK \]' "$log" || true)
  summary+=("$(printf '%-12s %3d passed %4d s  %s' "$verdict" "$passed" $((SECONDS - began)) "$title")")
done

printf '%s\n' "" "${summary[@]}"
exit $status
