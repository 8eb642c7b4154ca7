#!/usr/bin/env bash
# Checks that a job whose ranks die of SIGKILL leaves no named shared memory behind.
#
# Usage: killed_job.sh MPIEXEC ARGUMENTS... TEST_PROGRAM [FLAGS...]
set -euo pipefail

# MPI's own segments, of this job or of another, are not the library's concern.
shared_objects() {
  find /dev/shm -mindepth 1 -regextype posix-extended \
    ! -iregex '.*(vader_segment|sm_segment|ompi|open_mpi|pmix|mpich|ucx_shm|psm|fi_shm).*' | sort
}

before=$(shared_objects)
if output=$("$@" --gtest_also_run_disabled_tests --gtest_filter='Victim.*' 2>&1) ||
  [[ $output != *"ready to be killed"* ]]; then
  printf '%s\nThe job was not killed in the middle of a call.\n' "$output"
  exit 1
fi

left=$(comm -13 <(echo "$before") <(shared_objects))
if [[ -n $left ]]; then
  printf 'The killed job left these behind:\n%s\n' "$left"
  exit 1
fi
