#!/usr/bin/env bash
# Builds mpi4py from source, unless the one that is installed loads the kind of MPI that mpicc uses.
# Its wheel serves Open MPI and most builds of MPICH, but not Debian's, whose library is renamed.
#
# Usage: match-mpi4py.sh PYTHON
#   MPICC  the compiler wrapper (default: mpicc, in MPI_HOME if that is set)
set -euo pipefail

export MPICC=${MPICC:-${MPI_HOME:+$MPI_HOME/bin/}mpicc}
macros=$("$MPICC" -E -dM -x c - <<<'#include <mpi.h>')
[[ $macros == *"#define OPEN_MPI "* ]] && is_open_mpi=True || is_open_mpi=False

if ! MPI4PY_RC_INITIALIZE=0 "$1" -c "from mpi4py import MPI
assert (MPI.get_vendor()[0] == 'Open MPI') == $is_open_mpi" 2>/dev/null; then
  echo "Building mpi4py with $MPICC"
  CFLAGS=-O0 "$1" -m pip install --quiet --disable-pip-version-check --force-reinstall \
    --no-cache-dir --no-binary mpi4py mpi4py
fi
