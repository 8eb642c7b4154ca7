#!/usr/bin/env bash
# Kills io_killed_saver at one step after another, until it gets through.
#
# Usage: kill_each_step.sh COMMAND...
set -euo pipefail

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

found=()
for ((step = 1; ; ++step)); do
  output=$("$@" "$folder" $step 2>&1) && status=0 || status=$?
  if [[ $status != 0 && $output != *$'\nkilled'* || $output == *wrong:* ]]; then
    echo "After a kill at step $((step - 1)): $output"
    exit 1
  fi
  found+=("$(grep -o '^found [0-9] [0-9]' <<<"$output")")
  [[ $status != 0 ]] || break
done

# Each folder goes from its old set to its new one in a single step.
states=$(printf '%s\n' "${found[@]}" | uniq | xargs)
echo "$((step - 1)) kills: $states"
[[ $states == "found 0 0 found 1 0 found 2 0 found 2 2" ]]
