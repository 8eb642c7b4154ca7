!> What the manual's Fortran samples may use without declaring it.
module given
  use, intrinsic :: iso_c_binding, only: c_intptr_t
  use, intrinsic :: iso_fortran_env, only: real64
  use mpi
  use gridloom
  use gridloom_fft
  implicit none

  integer, parameter :: wp = real64
  integer :: nx, ny, nz
  integer(c_intptr_t) :: stream
  real(wp), pointer, contiguous :: v(:, :, :), w(:, :, :)
  real(wp), allocatable :: ky(:)
  complex(wp), pointer, contiguous :: u_hat(:, :, :)
  type(gridloom_tuner) :: tuner
  type(gridloom_tuning) :: choice
  type(gridloom_fft_plan) :: fft
end module
