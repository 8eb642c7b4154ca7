#!/usr/bin/env bash
# Formats all C++ and CUDA sources. With --check, fails on any that it would change instead.
set -euo pipefail
cd "$(dirname "$0")/.."

case ${1:-} in
  "") mode=(-i) ;;
  --check) mode=(--dry-run --Werror) ;;
  *)
    echo "usage: format.sh [--check]" >&2
    exit 2
    ;;
esac

find . \( -path './build' -o -path './build-*' -o -name '.?*' \) -prune -o \
  -regextype posix-extended -regex '.*\.(c|h|cpp|hpp|cu|cuh)' -exec clang-format "${mode[@]}" {} +
