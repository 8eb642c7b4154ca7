#!/usr/bin/env bash
# Installs the Debian or Ubuntu packages that the named groups lack, as root or with sudo.
#
# Usage: install-packages.sh GROUP...
set -euo pipefail

# The group, the test that shows a need is met, and the packages that meet it. A program or an MPI
# counts wherever it came from.
needs() {
  cat <<TABLE
build  | has_program ${CXX:-c++}        | g++
build  | has_program make               | make
build  | has_program cmake              | cmake
build  | has_program ninja              | ninja-build
build  | has_mpi                        | $(mpi_packages)
build  | has_package libfmt-dev         | libfmt-dev
build  | has_package libhwy-dev         | libhwy-dev
build  | has_package libcli11-dev       | libcli11-dev
build  | has_package nlohmann-json3-dev | nlohmann-json3-dev
build  | has_package libucx-dev         | libucx-dev
test   | has_package libfftw3-dev       | libfftw3-dev
test   | has_program ${FC:-gfortran}    | gfortran
test   | has_package libfftw3-mpi3      | libfftw3-mpi3
test   | has_package libgtest-dev       | libgtest-dev
test   | has_program spin               | spin
test   | has_package python3-numpy      | python3-numpy
test   | has_program ccache             | ccache
bench  | has_package libfftw3-mpi3      | libfftw3-mpi3
bench  | has_program python3            | python3
hip    | has_hipcc                      | hipcc
test   | has_package iproute2           | iproute2
mpich  | has_package libmpich-dev       | mpich libmpich-dev
pip    | has_pip                        | python3-pip
python | has_python                     | python3-venv python3-dev
wheels | has_program jq                 | jq
routes | has_program git                | git
routes | has_program pkg-config         | pkg-config
fuzz   | has_libfuzzer                  | clang libclang-rt-dev
format | has_program clang-format       | clang-format
lint   | has_program clang-tidy         | clang-tidy
lint   | has_program jq                 | jq
lint   | has_program shellcheck         | shellcheck
TABLE
}

die() {
  echo "install-packages.sh: $1" >&2
  exit 1
}

has_program() { command -v "$1" >/dev/null; }

has_package() { [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed ]]; }

has_libfuzzer() {
  clang++ -fsanitize=fuzzer -x c++ -o /dev/null - &>/dev/null \
    <<<'extern "C" int LLVMFuzzerTestOneInput() { return 0; }'
}

has_pip() { python3 -m pip --version &>/dev/null; }

# One that can make virtual environments, and has its headers.
has_python() {
  "${PYTHON:-python3}" -c 'import ensurepip, sysconfig
open(sysconfig.get_path("include") + "/Python.h")' &>/dev/null
}

# Debian ships mpicc with the launcher, so only preprocessing shows that the headers are there too.
has_mpi() {
  local PATH=${MPI_HOME:+$MPI_HOME/bin:}$PATH
  has_program mpiexec && mpicc -E -x c - <<<'#include <mpi.h>' &>/dev/null
}

has_hipcc() { has_program hipcc || [[ -x ${ROCM_PATH:-/opt/rocm}/bin/hipcc ]]; }

# Completes the MPI that is partly there, if one is.
mpi_packages() {
  if has_package mpich && ! has_package openmpi-bin; then
    echo libmpich-dev
  else
    echo openmpi-bin libopenmpi-dev
  fi
}

as_root() {
  if ((EUID == 0)); then
    "$@"
  else
    has_program sudo || die "without sudo, ask for these to be installed: ${missing[*]}"
    sudo "$@"
  fi
}

# Prints the name and the target of each alternative that chooses an MPI.
mpi_choices() {
  update-alternatives --get-selections | awk '$1 ~ /^mpi(run|-.*)?$/ {print $1, $3}'
}

# A second MPI must not displace the first as the system's mpicc and mpirun.
install_keeping_mpi() {
  local before name target
  before=$(mpi_choices)
  as_root apt-get update -qq || echo "Some package lists are stale; trying with them as they are."
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$@"
  while read -r name target; do
    if [[ -n $name && $(readlink "/etc/alternatives/$name") != "$target" ]]; then
      as_root update-alternatives --set "$name" "$target"
    fi
  done <<<"$before"
}

for group in "$@"; do
  grep -q "^$group " <<<"$(needs)" || die "there is no group \"$group\""
done

if ! has_program apt-get; then
  echo "This system has no apt-get, so the dependencies are taken to be installed."
  exit 0
fi

missing=()
while IFS='|' read -r group probe packages; do
  read -ra probe_words <<<"$probe"
  if [[ " $* " == *" ${group// /} "* ]] && ! "${probe_words[@]}"; then
    read -ra package_names <<<"$packages"
    missing+=("${package_names[@]}")
  fi
done <<<"$(needs)"

if ((${#missing[@]} > 0)); then
  echo "Installing ${missing[*]}"
  install_keeping_mpi "${missing[@]}"
fi
