#!/usr/bin/env bash
# Checks that the survivors of a rank that dies of SIGKILL get an error that names it.
#
# Usage: killed_rank.sh MPIEXEC ARGUMENTS... TEST_PROGRAM --memory=KIND
set -euo pipefail

# A launcher ends the job as soon as a child dies, so each rank has a shell that outlives it.
# shellcheck disable=SC2016
shell=(bash -c '"$@"; status=$?; ((status != 137)) || exec sleep 60; exit $status' rank)
output=$(timeout --kill-after=10 90 "${@:1:$#-2}" "${shell[@]}" "${@: -2}" \
  --gtest_also_run_disabled_tests --gtest_filter='Bereaved.*' 2>&1) || true

if [[ $output != *"the survivors were told"* ]]; then
  printf '%s\nThe survivors were not told.\n' "$output"
  exit 1
fi
echo "[       OK ] Bereaved.SurvivorsNameAKilledRank"
