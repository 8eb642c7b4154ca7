#!/usr/bin/env bash
# Runs libFuzzer on every parser, with the address and undefined-behaviour sanitizers. What it
# learns, and any input that fails, stay in FOLDER.
#
# Usage: run.sh FOLDER [SECONDS_FOR_EACH]
set -euo pipefail

mkdir -p "$1"
folder=$(realpath "$1")
seconds=${2:-20}
cd "$(dirname "$0")/../.."

# Only the parsers are compiled, and the linker drops whatever else their files hold.
read -ra mpi_includes <<<"$(mpicc -show | grep -oE -- '-I[^ ]+' | xargs)"
clang=(clang++ -std=c++20 -O1 -g1 '-fsanitize=fuzzer,address,undefined' -fno-sanitize-recover=all
  -ffunction-sections -Iinclude -Isrc "${mpi_includes[@]}" -DOMPI_SKIP_MPICXX)
objects=()
for source in tests/fuzz/probes.cpp src/support/{fail,json,parse,places,search,settings}.cpp \
  src/support/{shared_library,typed_text}.cpp src/io/{elements,header}.cpp src/tune/{records,space}.cpp; do
  echo "Compiling $source"
  objects+=("$folder/$(basename "$source").o")
  "${clang[@]}" -c "$source" -o "${objects[-1]}"
done

seed() {
  local line count=0
  case $1 in
    header) printf '\x93NUMPY\x01\x00\x3d\x00%s\n' "{'descr': '<f8', 'fortran_order': False, 'shape': (7, 11), }" >"$2/seed" ;;
    tuning) cp tests/tune/version_1.json "$2/seed" ;;
    *) while read -r line; do printf %s "$line" >"$2/seed-$count" && count=$((count + 1)); done <"tests/fuzz/seeds/$1" ;;
  esac
}

for parser in settings factors folders toolkit tuning header; do
  entry=(tests/fuzz/entry.cpp "-DPROBE=probe_$parser")
  [[ $parser != header ]] || entry=(tests/io/header_fuzzer.cpp)
  "${clang[@]}" "${entry[@]}" "${objects[@]}" -lfmt -Wl,--gc-sections,-z,start-stop-gc -o "$folder/fuzz-$parser"
  mkdir -p "$folder/$parser"
  seed "$parser" "$folder/$parser"
  log=$folder/$parser.log
  if ! "$folder/fuzz-$parser" -max_total_time="$seconds" -timeout=10 \
    -artifact_prefix="$folder/$parser-" "$folder/$parser" &>"$log"; then
    tail -n 40 "$log"
    exit 1
  fi
  echo "$parser: $(tail -n 1 "$log")"
done
