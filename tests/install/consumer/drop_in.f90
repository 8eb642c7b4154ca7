! Fails unless the installed Fortran drop-in for cuDecomp transposes correctly, on 4 ranks.
program drop_in
  use, intrinsic :: iso_fortran_env, only: int64
  use mpi
  use cudecomp
  implicit none

  type(cudecompHandle) :: handle
  type(cudecompGridDesc) :: grid
  type(cudecompGridDescConfig) :: config
  type(cudecompPencilInfo) :: x, y
  real, allocatable :: u(:), v(:), work(:)
  integer(int64) :: work_size
  integer :: error

  call MPI_Init(error)
  call check(cudecompInit(handle, MPI_COMM_WORLD))
  call check(cudecompGridDescConfigSetDefaults(config))
  config%gdims = [11, 12, 13]
  config%pdims = [2, 2]
  call check(cudecompGridDescCreate(handle, grid, config))
  call check(cudecompGetPencilInfo(handle, grid, x, 1))
  call check(cudecompGetPencilInfo(handle, grid, y, 2))
  call check(cudecompGetTransposeWorkspaceSize(handle, grid, work_size))

  u = values(x)
  allocate (v(y%size), work(work_size))
  call check(cudecompTransposeXToY(handle, grid, u, v, work, CUDECOMP_FLOAT))
  call MPI_Finalize(error)
  if (any(v /= values(y))) error stop 'the transpose is wrong'

contains

  subroutine check(status)
    integer, intent(in) :: status
    if (status /= CUDECOMP_RESULT_SUCCESS) error stop 'a call failed'
  end subroutine

  function values(p)
    type(cudecompPencilInfo), intent(in) :: p
    real, allocatable :: values(:)
    integer :: i, j, k
    values = [(((real(i + 100*j + 10000*k), i=p%lo(1), p%hi(1)), j=p%lo(2), p%hi(2)), &
               k=p%lo(3), p%hi(3))]
  end function
end program
