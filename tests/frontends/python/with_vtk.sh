#!/usr/bin/env bash
# Runs a command with VTK's Python package on PYTHONPATH. The first run takes it from PyPI, without
# the plotting libraries that it would bring.
#
# Usage: with_vtk.sh PYTHON FOLDER COMMAND...
set -euo pipefail

python=$1 folder=$2
export PYTHONPATH+=:$folder
"$python" -c 'import vtkmodules.vtkIOXdmf2' 2>/dev/null ||
  "$python" -m pip install --quiet --disable-pip-version-check --no-compile --no-deps --upgrade \
    --target "$folder" vtk
# Without this check, the tests would only skip.
"$python" -c 'import vtkmodules.vtkIOXdmf2'
exec "${@:3}"
