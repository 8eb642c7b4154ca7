#!/usr/bin/env bash
# Runs a job on one GPU, under an MPS daemon of its own or under none.
#
# Usage: with_mps.sh on|off COMMAND...
set -euo pipefail
# shellcheck source=tests/gpu/shared_gpu.sh
source "$(dirname "$0")/shared_gpu.sh"

# The daemon must not hold the job's output open.
switch_mps "$1" >&2
"${@:2}"
