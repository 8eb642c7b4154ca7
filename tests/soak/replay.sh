#!/usr/bin/env bash
# Checks that the soak command finds a flipped bit, and that the replay which it offers finds the
# same one.
#
# Usage: replay.sh NOISY_WIRE MPIEXEC GRIDLOOM
set -euo pipefail

noisy_job=("$2" -n 2 env "LD_PRELOAD=$1" "$3")

# Runs a command that must fail, and leaves its output in `output`.
must_fail() {
  if output=$("$@" 2>&1); then
    printf '%s\nThe flipped bit went unnoticed.\n' "$output"
    exit 1
  fi
  echo "$output"
}

must_fail "${noisy_job[@]}" soak --seed 1 --transport mpi --ranks-per-node 1
finding=$(grep -m 1 '^gridloom: rank 0 has a wrong cell' <<<"$output")
[[ $(grep -m 1 '^To replay it' <<<"$output") =~ :\ (.*)\ mpiexec\ -n\ 2\ gridloom\ (.*) ]]
read -ra variables <<<"${BASH_REMATCH[1]}"
read -ra arguments <<<"${BASH_REMATCH[2]}"

must_fail env "${variables[@]}" "${noisy_job[@]}" "${arguments[@]}"
[[ $output == *"$finding"* ]]
