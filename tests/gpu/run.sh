#!/usr/bin/env bash
# Runs the MPI suites on device memory, with several ranks sharing one GPU, with and without MPS.
# It needs the built test program and command line, and fails if there is no GPU. AMD GPUs
# run several processes side by side anyway, so a HIP build takes the runs with MPS, and no daemon.
#
# Usage: run.sh BUILD_DIR [REGEX]
#   REGEX        selects runs by their titles, such as 'nvshmem, signal' or 'nccl.*2 per node'
#   MPIEXEC      the launcher (default: mpiexec)
#   RUN_SECONDS  the limit for each run (default: 120, and 500 for the long ones)
#   LOG_DIR      where to keep each run's output (default: a temporary folder)
set -euo pipefail

declare -A suites=(
  [all]='-Slow.*:Tuner.*:Scarcity.*:Stopped.*'
  [calls]='-Slow.*:Tuner.*:Scarcity.*:Stopped.*:Arguments.*:Settings.*:Layouts.*:Leaks.*:Lifetimes.*'
  [core]='Transposes.*:Halos.*:Overlap.*:Races.*:Streams.*:Graphs.*:Windows.*:Ffts.*'
  [brief]='*.Random*:*.UnevenDivision:Overlap.FinishInAnyOrder:Streams.Between*:Graphs.*'
  [mixed]='*.Random*:Overlap.*:Streams.*:Graphs.*:Refusals.Short*:Absence.*:Windows.*'
  [vendor]='-Nccl.*:Slow.*:Tuner.*:Scarcity.*:Stopped.*:Arguments.*:Settings.*:Layouts.*:Leaks.*:Lifetimes.Survivors*:*.Every[EMO]*'
  [flushed]='*.Random*:Streams.Between*:Graphs.*:Windows.*'
  [full]='NvshmemHeap.*FreeMemory'
  [limit]='NvshmemHeap.*Limit'
  [fixed]='NvshmemHeap.AFixed*'
  [abort]='Nccl.*'
  [late]='Nvshmem.ALate*'
  [tuning]='Tuner.*:Reports.*'
  [guest]='Guest.*'
  [chunked]='*.Random*:*.SeveralFields:Overlap.Finish*:Streams.Between*:Graphs.*:Refusals.ShortIn*'
  [ucx]='*.Random*:Overlap.*:Streams.*:Windows.*:Refusals.Short*:Absence.*:UcxFlushes.*'
  [fallback]='Nvshmem.*TimeSlices'
  [files]='Files.*:Gathers.*:Migrations.*'
  [bootstrap]='Bootstraps.*:*.Random*:Graphs.*:Absence.ATimeout*-Large.*'
  [scarcity]='Scarcity.*:Stopped.*'
  [long-ffts]='Slow.GpuFfts*'
  [kernels]='*.Random*:*.EveryElement*:Large.Transpose*:Large.Halo'
)

# MPS, ranks, percentage of the repetitions, suite, transport, sync mode, ranks per node (0 for all),
# and any further settings. NVSHMEM skips the tests that need fewer ranks than the job has. The
# suite `stranded` is a job that must end itself. `examples` are CTest's runs of them on a GPU,
# `puts-reference` is the short Taylor-Green run among them over NVSHMEM, and
# `vortex` is a long simulation, which runs only if REGEX names it. `torch` and `cupy` are the
# Python tests, and `*-first` says what a program imports first. They need a PYTHON (default: python3)
# of the version that the package was built for, with pytest, mpi4py, SciPy, PyWavelets and the
# framework. So does `torchrun`, which runs the example of gradients. With a
# settings file NVSHMEM promises nothing, which selects the calls for libfabric. `soak` is
# 100,000 random exchanges, and `*check` are the tools of compute-sanitizer.
runs=(
  "off 4  3 core     auto    signal  0"
  "off 3  3 brief    auto    barrier 0"
  "off 4  3 brief    mpi     signal  2"
  "off 3  3 fallback auto    signal  0"
  "on  4 20 all      auto    signal  0"
  "on  4 10 calls    auto    barrier 0"
  "on  4  3 tuning   auto    signal  0 GRIDLOOM_SYNC= CUDA_MPS_ACTIVE_THREAD_PERCENTAGE=25"
  "on  2  3 long-ffts auto   signal  0 CUDA_MPS_ACTIVE_THREAD_PERCENTAGE=50"
  "on  4 10 calls    mpi     signal  2"
  "on  6 10 brief    mpi     barrier 4"
  "on  4 10 core     mpi     signal  1"
  "on  4  3 vendor   nvshmem signal  1"
  "on  4  3 vendor   nvshmem barrier 1"
  "on  4  3 mixed    nvshmem signal  2"
  "on  3  3 mixed    nvshmem barrier 2"
  "on  4  3 mixed    nvshmem signal  0"
  "on  3  3 flushed  nvshmem signal  1 GRIDLOOM_FLUSH=always"
  "on  3  3 flushed  nvshmem signal  1 GRIDLOOM_FLUSH=always NVSHMEM_REMOTE_TRANSPORT=ibrc"
  "on  3  3 flushed  nvshmem barrier 1 GRIDLOOM_FLUSH=always NVSHMEM_CONF_FILE=/dev/null"
  "on  2  3 full     nvshmem signal  0 NVSHMEM_CUMEM_GRANULARITY=512M"
  "on  2  3 limit    nvshmem signal  0 NVSHMEM_MAX_MEMORY_PER_GPU=4G"
  "on  2  3 fixed    nvshmem signal  0 NVSHMEM_DISABLE_CUDA_VMM=1 NVSHMEM_SYMMETRIC_SIZE=256M"
  "on  4  3 chunked  nvshmem signal  2 GRIDLOOM_CHUNK_BYTES=2048"
  "on  4  3 chunked  nvshmem barrier 1 GRIDLOOM_CHUNK_BYTES=2048"
  "on  3  3 late     nvshmem signal  1 CUDA_DEVICE_MAX_CONNECTIONS=16"
  "on  4  3 guest    nvshmem signal  0"
  "on  3  3 stranded nvshmem barrier 1"
  "on  4  3 vendor   nccl    signal  1"
  "on  3  3 mixed    nccl    barrier 1"
  "on  4  3 mixed    nccl    signal  2"
  "on  3  3 chunked  nccl    barrier 2 GRIDLOOM_CHUNK_BYTES=2048"
  "on  3  3 abort    nccl    signal  1"
  "on  4  3 ucx      ucx     signal  1 UCX_TLS=tcp,cuda_copy UCX_RCACHE_ENABLE=n"
  "on  4  3 ucx      ucx     barrier 2 UCX_TLS=tcp"
  "off 3  3 brief    ucx     signal  2 GRIDLOOM_FLUSH=always UCX_RCACHE_ENABLE=n"
  "on  4 50 files    auto    signal  0"
  "on  4  5 bootstrap auto    signal 0"
  "on  4  3 bootstrap ucx     signal 1 UCX_TLS=tcp"
  "on  4  3 bootstrap nvshmem signal 1"
  "on  3  3 bootstrap nccl    signal 1"
  "on  3  0 torchrun  auto    signal 0"
  "on  4  0 torch    auto    signal  0"
  "on  3  0 cupy     auto    signal  0"
  "on  3  0 torch-first    nvshmem signal 1"
  "on  3  0 gridloom-first nvshmem signal 1"
  "on  3  0 torch-first    nccl    signal 1"
  "on  3  0 gridloom-first nccl    signal 1"
  "on  6  0 c_tests       auto signal 0"
  "on  6  0 fortran_tests auto signal 0"
  "on  6  0 drop-in         auto signal 0 GRIDLOOM_TRANSPORT= GRIDLOOM_SYNC="
  "on  6  0 drop-in         auto signal 2 GRIDLOOM_TRANSPORT= GRIDLOOM_SYNC= CUDA_MPS_ACTIVE_THREAD_PERCENTAGE=16"
  "on  6  0 drop-in-fortran auto signal 0"
  "on  6  0 drop-in-fortran nccl signal 2"
  "on  4  0 drop-in-cycle   auto signal 0 CUDA_MPS_ACTIVE_THREAD_PERCENTAGE=25"
  "on  3  3 scarcity  mpi  signal 2"
  "off 3  3 scarcity  mpi  signal 0"
  "on  2  0 unheard   mpi  signal 0"
  "off 3  3 killed    auto signal 0"
  "on  4  0 soak      mpi  signal 0 GRIDLOOM_SYNC= GRIDLOOM_RANKS_PER_NODE="
  "on  4  0 soak   nvshmem signal 0 GRIDLOOM_SYNC= GRIDLOOM_RANKS_PER_NODE="
  "off 2 20 memcheck  mpi  signal 0"
  "off 1 20 racecheck mpi  signal 0"
  "off 1 20 synccheck mpi  signal 0"
  "on  4  0 examples auto    signal  0"
  "on  4  0 puts-reference nvshmem signal 1"
  "on  4  0 vortex   auto    signal  0"
)

die() {
  echo "run.sh: $1" >&2
  exit 1
}

[[ $# -eq 1 || $# -eq 2 ]] || die "usage: run.sh BUILD_DIR [REGEX]"
build=$1
program=$1/bin/gridloom_tests
command_line=$1/bin/gridloom
python_tests=$(dirname "$0")/../frontends/python
selection=${2:-.}
for built in "$program" "$command_line"; do
  [[ -x $built ]] || die "$built has not been built"
done

# shellcheck source=tests/gpu/shared_gpu.sh
source "$(dirname "$0")/shared_gpu.sh"
export GRIDLOOM_TIMEOUT=${GRIDLOOM_TIMEOUT:-20} GTEST_COLOR=no

components=$("${MPIEXEC:-mpiexec}" -n 1 "$command_line" info </dev/null)
[[ $components =~ GPU\ +usable ]] || die "there is no GPU here"
[[ $components =~ GPU\ +usable\ +HIP ]] && vendor=amd

# Takes a row of the table, word by word.
launch() {
  local wanted_mps=$1 ranks=$2 percent=$3 suite=$4 transport=$5
  local settings=("GRIDLOOM_TRANSPORT=$5" "GRIDLOOM_SYNC=$6" "GRIDLOOM_RANKS_PER_NODE=$7" "${@:8}")
  local job=("${MPIEXEC:-mpiexec}" -n "$ranks")
  switch_mps "$wanted_mps" || return
  if [[ $transport == nvshmem ]]; then
    settings+=("CUDA_MPS_ACTIVE_THREAD_PERCENTAGE=$((100 / ranks))")
  elif [[ $transport == nccl ]]; then
    # NCCL refuses two ranks on one GPU, unless each seems to be on a host of its own.
    # shellcheck disable=SC2016
    job+=(bash -c 'NCCL_HOSTID=gridloom-$$ exec "$@"' rank)
  fi
  local seconds=120 tests=("$program" --memory=device --repeat-percent="$percent")
  local python=(env "PYTHONPATH=$build/python:${PYTHONPATH:-}" "${PYTHON:-python3}" -B -m mpi4py)
  case $suite in
    torch | cupy) job+=("${python[@]}" -m pytest "$python_tests" --framework="$suite" --memory=device) ;;
    *-first) job+=("${python[@]}" "$python_tests/import_order.py" "$suite" device) ;;
    bootstrap) job+=("${tests[@]}" --bootstrap --gtest_filter="${suites[$suite]}") ;;
    torchrun)
      job=(env GLOO_SOCKET_IFNAME=lo "PYTHONPATH=$build/python:${PYTHONPATH:-}" "${PYTHON:-python3}")
      job+=(-B -m torch.distributed.run --nproc-per-node "$ranks" --rdzv-backend c10d)
      job+=(--rdzv-endpoint 127.0.0.1:0 --local-addr 127.0.0.1)
      job+=("$(dirname "$0")/../../examples/python/initial_field.py" --device --size 32)
      job+=(--plot "$logs/loss.svg")
      ;;
    stranded) job=("$(dirname "$0")/../faults/stranded_job.sh" NeverCalls "${job[@]}" "${tests[@]}") ;;
    *_tests) job=(env -C "$scratch" "${job[@]}" "$(realpath "$build/bin/$suite")" device) ;;
    drop-in) job+=("$build/bin/cudecomp_tests" interface transposes halos work tuning) ;;
    drop-in-fortran) job+=("$build/bin/cudecomp_real_channel") ;;
    drop-in-cycle) job+=("$build/bin/cudecomp_cycle") ;;
    unheard)
      # shellcheck disable=SC2016
      job=(bash -c 'set -o pipefail; "$@" 2>&1 | grep "never heard of it"' ending "${job[@]}")
      job+=("$build/bin/gridloom_gpu_endings" unheard_at_exit device)
      ;;
    killed) job=("$(dirname "$0")/../faults/killed_rank.sh" "${job[@]}" "$program" --memory=device) ;;
    soak)
      seconds=500
      job+=("$command_line" soak --memory device --exchanges 100000)
      ;;
    *check)
      seconds=500
      job+=(compute-sanitizer --tool "$suite" --error-exitcode 1 --report-api-errors no)
      job+=("${tests[@]}" --gtest_filter="${suites[kernels]}")
      ;;
    examples)
      seconds=500
      job=(ctest --test-dir "$build" --output-on-failure -L gpu -R '^example')
      ;;
    puts-reference)
      job=(ctest --test-dir "$build" --output-on-failure -R '^example.08_taylor_green.reference.gpu')
      ;;
    vortex)
      seconds=500
      job=("$(dirname "$0")/vortex.sh" "$logs/vortex.csv" "${job[@]}")
      job+=("$build/bin/08_taylor_green" --device)
      ;;
    *) job+=("${tests[@]}" --gtest_filter="${suites[$suite]}") ;;
  esac
  env "${settings[@]}" timeout --kill-after=10 "${RUN_SECONDS:-$seconds}" "${job[@]}"
}

summary=()
status=0
for index in "${!runs[@]}"; do
  read -ra row <<<"${runs[index]}"
  title="MPS ${row[0]}, ${row[1]} ranks, ${row[3]}, ${row[4]}, ${row[5]}"
  title+=", ${row[6]/#0/all} per node${row[7]:+, ${row[*]:7}}"
  [[ $title =~ $selection ]] || continue
  [[ $vendor == nvidia || ${row[0]} == on ]] || continue
  [[ $vendor == nvidia || ! ${row[3]} =~ examples|vortex|reference ]] || continue
  [[ ${row[3]} != vortex || $selection == *vortex* ]] || continue
  if [[ $components =~ transport\ ${row[4]}\ +not\ built ]]; then
    summary+=("$(printf '%-30s  %s' "skipped: ${row[4]} is not built" "$title")")
    continue
  fi
  if [[ ${row[3]} =~ torch|cupy|-first && ! -d $build/python/gridloom ]]; then
    summary+=("$(printf '%-30s  %s' "skipped: Python is not built" "$title")")
    continue
  fi
  if [[ ${row[3]} == *fortran* && ! -x $build/bin/fortran_tests ]]; then
    summary+=("$(printf '%-30s  %s' "skipped: Fortran is not built" "$title")")
    continue
  fi
  log=$logs/run-$index.log
  echo "Running: $title"
  began=$SECONDS
  if launch "${row[@]}" >"$log" 2>&1 </dev/null; then
    verdict=ok
    [[ ${row[3]} != drop-in-cycle ]] || cat "$log" # Its times, beside their targets.
  else
    verdict="FAILED ($?)"
    status=1
    grep -Ev '^(\[( +OK |-+| +SKIPPED )\]|$)' "$log" | tail -n 40 || true
  fi
  passed=$(grep -cE '^\[ *OK \]|Test +#.* Passed' "$log" || true)
  passed=$(grep -oP '\d+(?= passed.* in [0-9.]+s)' "$log" || echo "$passed") # pytest's own count
  summary+=("$(printf '%-12s %3d passed %4d s  %s' "$verdict" "$passed" $((SECONDS - began)) "$title")")
done

[[ ${#summary[@]} -gt 0 ]] || die "no run's title matches $selection"
printf '%s\n' "" "${summary[@]}"
exit $status
