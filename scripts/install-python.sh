#!/usr/bin/env bash
# Makes a virtual environment if need be, and installs the named groups of packages into it.
#
# Usage: install-python.sh FOLDER GROUP...
#   PYTHON  the interpreter of a new environment (default: python3)
set -euo pipefail

# The linters are pinned, because their findings change between versions.
declare -A groups=(
  [test]='nanobind>=2.6 numpy>=2.1 mpi4py>=4.1 ml_dtypes pytest PyWavelets scipy'
  [lint]='ruff==0.17.* mypy==2.5.* scikit-build-core'
  [wheel]='build auditwheel patchelf'
)

venv=${1:?name a folder}
# A Python that has been upgraded or removed leaves an environment that does not run.
if [[ ! -x $venv/bin/python || ! -x $venv/bin/pip ]]; then
  mark=$venv/made-by-gridloom
  if [[ -e $venv && ! -f $mark && -n $(ls -A "$venv") ]]; then
    echo "install-python.sh: $venv is not a virtual environment with pip, and is not empty." \
      "Remove it, or set VENV to another folder." >&2
    exit 1
  fi
  "$(dirname "$0")/install-packages.sh" python
  mkdir -p "$venv"
  touch "$mark"
  rm -rf "${venv:?}"/{bin,include,lib,lib64,pyvenv.cfg,{test,lint,wheel}.installed}
  "${PYTHON:-python3}" -m venv "$venv"
fi

for group in "${@:2}"; do
  wanted=${groups[$group]:?there is no such group}
  receipt=$venv/$group.installed
  [[ ! -f $receipt || $(<"$receipt") != "$wanted" ]] || continue
  echo "Installing $wanted into $venv"
  read -ra requirements <<<"$wanted"
  "$venv/bin/python" -m pip install --quiet --disable-pip-version-check "${requirements[@]}"
  [[ $wanted != *mpi4py* ]] || "$(dirname "$0")/match-mpi4py.sh" "$venv/bin/python"
  echo "$wanted" >"$receipt"
done
