#!/usr/bin/env bash
# Unpacks a Python package, without its dependencies, into a folder. Installs pip if need be.
#
# Usage: install-wheel.sh REQUIREMENT FOLDER
set -euo pipefail

"$(dirname "$0")/install-packages.sh" pip
echo "Installing $1 into $2"
PIP_ROOT_USER_ACTION=ignore python3 -m pip install --quiet --disable-pip-version-check \
  --retries 1 --no-deps --only-binary :all: --target "$2" "$1"
