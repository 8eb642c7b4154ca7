#!/usr/bin/env bash
# install-python.sh leaves a folder alone unless it has made it.
#
# Usage: foreign_venv.sh SCRIPT
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/thesis"
echo "three years" >"$scratch/thesis/draft.tex"

if "$1" "$scratch/thesis" 2>"$scratch/errors"; then exit 1; fi
grep "is not a virtual environment" "$scratch/errors"
[[ $(ls -A "$scratch/thesis") == draft.tex && $(<"$scratch/thesis/draft.tex") == "three years" ]]
