#!/usr/bin/env bash
# Checks that a job whose ranks are stranded in a vendor's wait ends itself, and names the plan.
# The environment must choose such waits: the network route, by NVSHMEM in barrier mode.
#
# Usage: stranded_job.sh NeverCalls|Unwinds|PassesFewerFields MPIEXEC ARGUMENTS... TEST_PROGRAM...
set -euo pipefail

misdeed=$1
shift
status=0
output=$(timeout --kill-after=10 60 "$@" --gtest_also_run_disabled_tests \
  --gtest_filter="Stranded.DISABLED_$misdeed" 2>&1) || status=$?

fail() {
  printf '%s\n%s\n' "$output" "$1"
  exit 1
}

[[ $output == *"ready to be stranded"* ]] || fail "The job failed before any rank was stranded."
[[ $status -ne 124 && $status -ne 137 ]] || fail "The job hung."
[[ $status -ne 0 && $output != *"the job survived"* ]] || fail "The job did not end itself."
[[ $output == *"Transpose #"* ]] || fail "The job ended without naming the plan."
echo "[       OK ] Stranded.$misdeed"
