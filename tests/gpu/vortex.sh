#!/usr/bin/env bash
# The Taylor-Green vortex at Re 1600 on 256^3 points must reach a peak dissipation within 1% of
# 0.012858, which van Rees, Leonard, Pullin and Koumoutsakos (2011) found on 512^3.
#
# Usage: vortex.sh CSV_FILE COMMAND..., where the command launches 08_taylor_green.
set -euo pipefail

rm -f "$1"
"${@:2}" --size 256 --reynolds 1600 --end 10 --csv "$1"
awk -F, 'NR > 1 && $4 > peak { peak = $4; time = $2 }
  END {
    right = peak > 0.99 * 0.012858 && peak < 1.01 * 0.012858
    printf "[ %s ] peak dissipation %.6f at t = %g\n", right ? "OK" : "FAILED", peak, time
    exit !right
  }' "$1"
