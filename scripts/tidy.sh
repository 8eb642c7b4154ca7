#!/usr/bin/env bash
# Runs clang-tidy once on each C and C++ file of a configured build.
#
# Usage: tidy.sh BUILD_DIR [REGEX]
set -euo pipefail
# shellcheck source=scripts/machine.sh
source "$(dirname "$0")/machine.sh"

database=$(mktemp -d)
trap 'rm -rf "$database"' EXIT

# CUDA files are left out: the kernel is checked through the stand-in, which compiles it as C++.
# So are the sources of nanobind, which lie in the virtual environment.
jq --arg pattern "${2:-}" \
  'map(select(.file | test("[.](c|cpp)$") and test($pattern) and (test("-packages/") | not)))
   | unique_by(.file)' \
  "$1/compile_commands.json" >"$database/compile_commands.json"

tidy() { clang-tidy -p "$database" --quiet --extra-arg=-w "$@" 2>&1; }

# Most of the time goes on the system's headers, so files are read together. A batch whose private
# names clash is split in two.
tidy_batch() {
  local file output status=0 others=() half=$(($# / 2))
  for file in "${@:2}"; do others+=(--extra-arg=-include "--extra-arg=$file"); done
  output=$(tidy "${others[@]}" "$1") || status=1
  if (($# > 1)) && [[ $output == *clang-diagnostic-error* ]]; then
    status=0
    tidy_batch "${@:1:half}" || status=1
    tidy_batch "${@:half+1}" || status=1
  else
    grep -Ev '^([0-9]+ warnings? generated\.)?$' <<<"$output" || true
  fi
  return $status
}
export database
export -f tidy tidy_batch

echo "clang-tidy: $(jq length "$database/compile_commands.json") files"
# A batch is one C file, or the C++ files with the same flags under one folder, such as src/executor.
jq -r --arg root "$(realpath "$(dirname "$0")/..")/" \
  'def folder: .file | ltrimstr($root) | sub("/[^/]*[.]cpp$"; "") | sub("(?<top>^[^/]*/[^/]*)/[^.]*$"; .top);
   group_by([folder, (.command | sub(" -o .*"; ""))])[]
       | map(.file) | @sh' "$database/compile_commands.json" |
  xargs -L 1 -P "$(job_count)" bash -c 'tidy_batch "$@"' -
