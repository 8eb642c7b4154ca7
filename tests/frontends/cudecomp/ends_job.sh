#!/usr/bin/env bash
# Checks that a timeout ends a job that checks no result, and that the message names the rank.
#
# Usage: ends_job.sh MPIEXEC ARGUMENTS... TEST_PROGRAM
set -uo pipefail

output=$(GRIDLOOM_TIMEOUT=3 timeout --kill-after=10 60 "$@" timeout 2>&1)
status=$?
echo "$output"
[[ $status -ne 0 && $status -ne 124 && $status -ne 137 && $output != *"the job survived"* &&
  $output == *"rank 3 did not answer"*"The job ends"* ]]
