#!/usr/bin/env bash
# Searches all the states of one model with spin, and compares the outcome with the expected one.
#
# Usage: check.sh MODEL OUTCOME [MACRO[=VALUE]...]
#   OUTCOME  `sound`, `deadlock`, or the property in common.pml that must be violated
set -euo pipefail

if ! command -v spin >/dev/null; then
  echo "Skipped: spin is not installed."
  exit 77
fi

model=$(realpath "$1")
expected=$2
shift 2

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# Optimising takes longer than searching models this small. Partial order reduction is off because
# the ranks act only on shared variables, where it saves nothing.
spin "${@/#/-D}" -a "$model"
"${CC:-cc}" -w -pipe -DSAFETY -DNOREDUCE -DNOCOMP -DNOFAIR -DMEMLIM=2048 -o pan pan.c
report=$(./pan -n -w20)
grep -E '^pan|^error|states, stored' <<<"$report"

if [[ $report =~ assertion\ violated\ \(?([a-z_]+) ]]; then
  outcome=${BASH_REMATCH[1]}
elif [[ $report == *"pan:1: invalid end state"* ]]; then
  outcome=deadlock
elif [[ $report == *"errors: 0"* && ! $report =~ not\ completed|too\ small ]]; then
  outcome=sound
else
  outcome=inconclusive
fi

echo "Expected: $expected. Found: $outcome."
[[ $outcome == "$expected" ]]
