#!/usr/bin/env bash
# Runs clang-tidy on the C++ files of a configured build, in parallel.
#
# Usage: tidy.sh BUILD_DIR [PATTERN]
#   PATTERN  a regular expression that picks some of the files
set -euo pipefail
# shellcheck source=scripts/machine.sh
source "$(dirname "$0")/machine.sh"

database=$(mktemp -d)
trap 'rm -rf "$database"' EXIT

# clang-tidy would check a file once for each target that compiles it. It cannot parse nvcc's
# command lines, but it meets the library's kernel in the stand-in GPU, which compiles it as C++.
jq --arg pattern "${2:-}" \
  'map(select(.file | endswith(".cpp") and test($pattern))) | unique_by(.file)' \
  "$1/compile_commands.json" >"$database/compile_commands.json"

echo "clang-tidy: $(jq length "$database/compile_commands.json") files"
# Warnings are the real compiler's job, and the counts are of findings in system headers.
jq -r '.[].file' "$database/compile_commands.json" |
  xargs -d '\n' -n 1 -P "$(job_count)" clang-tidy -p "$database" --quiet --extra-arg=-w 2>&1 |
  sed -E '/^[0-9]+ warnings? generated\.$/d'
