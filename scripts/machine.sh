# shellcheck shell=bash
# Sourced: fits work to this machine.

# Prints the memory that is available, in MiB, within a container's limit if there is one.
available_mib() {
  local mib limit
  mib=$(awk '/^MemAvailable:/ {print int($2 / 1024)}' /proc/meminfo)
  limit=$(cat /sys/fs/cgroup/memory.max 2>/dev/null || true)
  if [[ $limit =~ ^[0-9]+$ ]] && ((limit >> 20 < mib)); then mib=$((limit >> 20)); fi
  echo "$mib"
}

# Prints how many compilers to run at once: JOBS, or one for each core that has 1.5 GiB.
job_count() {
  local cores fit
  cores=$(nproc)
  fit=$(($(available_mib) / 1536))
  echo "${JOBS:-$((fit < 1 ? 1 : fit < cores ? fit : cores))}"
}

# Prints the value of a variable in a build's CMake cache. Usage: cached BUILD_DIR NAME
cached() { sed -n "s/^$2:[A-Z]*=//p" "$1/CMakeCache.txt"; }

# Runs a program with the launcher of the MPI that a build uses. The variables let Open MPI 4 and 5
# run as root and on too few cores, as MPICH does anyway. Usage: launch BUILD_DIR RANKS PROGRAM...
launch() {
  local build=$1
  shift
  OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1 \
    PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe \
    "$(cached "$build" MPIEXEC_EXECUTABLE)" -n "$@"
}
