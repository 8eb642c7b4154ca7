! Is compiled, with the modules' source, for default integers and reals of 8 bytes. MPI's module
! keeps its own. The field is one wave, so its ghosts, its transpose and its spectrum are known.
program wide_defaults
  use, intrinsic :: iso_fortran_env, only: int32
  use mpi
  use gridloom
  use gridloom_fft
  implicit none

  integer, parameter :: n(3) = [8, 9, 10], wave(3) = [1, 2, 3]
  type(gridloom_context) :: context
  type(gridloom_pencils) :: pencils
  type(gridloom_layout) :: x, z
  type(gridloom_halo) :: ghosts
  type(gridloom_transpose) :: x_to_z
  type(gridloom_fft_plan) :: fft
  complex, pointer, dimension(:, :, :) :: u, v, modes
  integer, allocatable :: extents(:)
  integer :: stat, type, i, j, k
  integer(int32) :: ierror

  if (storage_size(i) /= 64 .or. storage_size(0.0) /= 64) error stop 'the defaults are not wide'
  call MPI_Init(ierror)
  call context%create(MPI_COMM_WORLD, gridloom_context_options(sync=gridloom_sync_barrier))
  call pencils%create(context, n, [2, 3], gridloom_column_major)
  call x%along(pencils, 4, stat=stat)
  if (stat /= gridloom_invalid_argument) error stop 'the status is wrong'
  call x%along(pencils, 1, halo=[0, 1, 1])
  call z%along(pencils, 3)
  call gridloom_allocate(u, context, x)
  call gridloom_allocate(v, context, z)
  do concurrent(i=1:n(1), j=x%lo(2):x%hi(2), k=x%lo(3):x%hi(3))
    u(i, j, k) = wave_at([i, j, k])
  end do

  call ghosts%create(context, x, mold=u, periodic=[.false., .true., .true.], &
                     sides=[gridloom_side_low, gridloom_side_both, gridloom_side_both])
  call ghosts%run(u)
  call require_wave(u, 'a ghost is wrong')
  call x_to_z%create(context, x, z, mold=u)
  call x_to_z%start(u, v)
  call x_to_z%finish()
  call require_wave(v, 'the transpose is wrong')

  call gridloom_save(context, 'wave.npy', x, u, order=gridloom_file_order_c)
  call gridloom_inspect_file(context, 'wave.npy', extents, type)
  if (any(extents /= n) .or. type /= gridloom_complex128) error stop 'the header is wrong'
  v = 0
  call gridloom_load(context, 'wave.npy', z, v)
  call require_wave(v, 'the file is wrong')

  call fft%create(context, x, mold=(0.0, 0.0), spectrum=z, scaling=gridloom_scaling_forward, &
                  reproducible=.true.)
  call gridloom_allocate(modes, context, z)
  call fft%forward(u, modes)
  if (all(z%lo <= wave + 1 .and. wave + 1 <= z%hi)) modes(2, 3, 4) = modes(2, 3, 4) - 1
  if (.not. all(abs(modes) < 1e-12)) error stop 'the spectrum is wrong'
  call MPI_Finalize(ierror)

contains

  pure complex function wave_at(cell)
    integer, intent(in) :: cell(3)
    wave_at = exp(cmplx(0, 8*atan(1.0)*sum(real(wave*(cell - 1))/n)))
  end function

  subroutine require_wave(field, problem)
    complex, pointer, intent(in) :: field(:, :, :)
    character(*), intent(in) :: problem
    integer :: a, b, c
    do concurrent(a=lbound(field, 1):ubound(field, 1), b=lbound(field, 2):ubound(field, 2), &
                  c=lbound(field, 3):ubound(field, 3))
      if (.not. abs(field(a, b, c) - wave_at([a, b, c])) < 1e-12) error stop problem
    end do
  end subroutine
end program
