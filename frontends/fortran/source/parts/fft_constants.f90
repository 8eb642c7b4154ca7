! The constants of <gridloom/gridloom_fft.h>. This is a part of gridloom_fft.f90.
module gridloom_fft_constants_part
  implicit none

  integer, parameter :: gridloom_basis_fourier = 0, &
                        gridloom_basis_dct1 = 1, gridloom_basis_dct2 = 2, &
                        gridloom_basis_dct3 = 3, gridloom_basis_dct4 = 4, &
                        gridloom_basis_dst1 = 5, gridloom_basis_dst2 = 6, &
                        gridloom_basis_dst3 = 7, gridloom_basis_dst4 = 8
  integer, parameter :: gridloom_scaling_backward = 0, gridloom_scaling_forward = 1, &
                        gridloom_scaling_symmetric = 2, gridloom_scaling_none = 3, &
                        gridloom_scaling_orthonormal = 4
  integer, parameter :: gridloom_strategy_auto = 0, gridloom_strategy_fused = 1, &
                        gridloom_strategy_staged = 2
end module
