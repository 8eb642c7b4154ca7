! Fails unless the installed Fortran library transforms an impulse into a flat spectrum.
program impulse
  use mpi
  use gridloom
  use gridloom_fft
  implicit none

  type(gridloom_context) :: context
  type(gridloom_pencils) :: pencils
  type(gridloom_layout) :: x
  type(gridloom_fft_plan) :: fft
  real, pointer, contiguous :: u(:, :, :)
  complex, pointer, contiguous :: modes(:, :, :)
  integer :: error

  call MPI_Init(error)
  call context%create(MPI_COMM_WORLD)
  call pencils%create(context, [12, 9, 10])
  call x%along(pencils, 1)
  call gridloom_allocate(u, context, x)
  call fft%create(context, x, mold=1.0)
  call gridloom_allocate(modes, context, fft%spectrum)
  if (context%rank == 0) u(1, 1, 1) = 1
  call fft%forward(u, modes)
  call MPI_Finalize(error)
  if (.not. all(abs(modes - 1) < 1e-5)) error stop 'the spectrum is not flat'
end program
