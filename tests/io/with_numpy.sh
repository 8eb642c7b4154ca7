#!/usr/bin/env bash
# Runs a script in the first Python that has NumPy, or skips.
set -euo pipefail

for python in python3 /usr/bin/python3; do
  if "$python" -c 'import numpy' &>/dev/null; then exec "$python" "$@"; fi
done
echo "Skipped: no python3 here has NumPy."
exit 77
