#!/usr/bin/env bash
# Checks that each mistake ends the job, with a message that names the routine and the cause.
#
# Usage: ends_job.sh MPIEXEC ARGUMENTS... PROGRAM
set -uo pipefail

declare -A messages=(
  [early]='transpose_x_to_y on world rank .: decomp_2d_init has not been called'
  [abort]='decomp_2d_abort on world rank 1: no inlet \(code 7 at solver.f90:12\)'
  [product]='decomp_2d_init .*p_row = 2 and p_col = 3 must multiply'
  [small]='decomp_2d_init .*\(1, 4, 4\) are too small for 2 x 1 ranks'
  [differ]='decomp_2d_init .*nz differs between ranks'
  [remainders]='decomp_2d_init .*GRIDLOOM_DECOMP2D_REMAINDERS = "middle" is not valid'
  [shape]='transpose_x_to_y on world rank 1: dst has shape \(2, 4, 3\), .* Y pencil .*\(2, 4, 4\)'
  [unset]='transpose_x_to_y .*decomp is not from decomp_info_init'
  [halo]='update_halo .*in has shape \(3, 2, 4\)'
  [coarse]='decomp_2d_write_one .*init_coarser_mesh_statS has not been called'
  [missing]='decomp_2d_read_one .*nowhere/u: No such file'
  [short]='decomp_2d_read_one .*plane.*too short: it has 128 bytes.* needs 512'
  [unplanned]='decomp_2d_fft_3d .*decomp_2d_fft_init has not been called'
  [twice]='decomp_2d_fft_init .*called already'
  [absent]='transpose_x_to_y on world rank 0: .*rank 1'
)

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit
# Open MPI would give the ranks of each ended job a second to go.
export OMPI_MCA_odls_base_sigkill_timeout=0 PRTE_MCA_odls_base_sigkill_timeout=0

failures=0
for mistake in "${!messages[@]}"; do
  settings=()
  [[ $mistake != remainders ]] || settings=(GRIDLOOM_DECOMP2D_REMAINDERS=middle)
  [[ $mistake != absent ]] || settings=(GRIDLOOM_TIMEOUT=1)
  expected=1
  [[ $mistake != abort ]] || expected=7
  output=$(env "${settings[@]}" timeout --kill-after=10 60 "$@" "$mistake" 2>&1)
  status=$?
  if ((status != expected)) || ! grep -Eq "${messages[$mistake]}" <<<"$output"; then
    printf 'The mistake "%s" ended with status %d, and:\n%s\n' "$mistake" "$status" "$output"
    ((++failures))
  fi
done
grep -q '4 x 4 x 4 cells on 2 x 1 ranks' decomp_2d_setup.log && ((failures == 0))
