#!/usr/bin/env bash
# Runs a job whose arrays are larger than its /dev/shm of 64 MiB, as in a container. The mount lies
# in a namespace of this script's own. Exits with 77 where that is not allowed.
#
# Usage: small_shm.sh MPIEXEC ARGUMENTS... TEST_PROGRAM [FLAGS...]
set -euo pipefail

isolate=(unshare --mount --propagation private)
((EUID == 0)) || isolate+=(--map-root-user)
shrink='mount -t tmpfs -o size=64m tmpfs /dev/shm'
if ! why=$("${isolate[@]}" sh -c "$shrink" 2>&1); then
  echo "Skipped: namespaces are not allowed here: $why"
  exit 77
fi
exec "${isolate[@]}" sh -c "$shrink && exec \"\$@\"" job "$@" \
  --gtest_also_run_disabled_tests --gtest_filter='SmallShm.*'
