! Strided arrays in host memory. It is compiled, with the module's source, for default integers and
! reals of 8 bytes, while MPI's module keeps its own.
program strided
  use mpi
  use cudecomp
  implicit none

  type :: cell
    real :: density, pressure
  end type

  integer, parameter :: n(3) = [6, 5, 4], ghosts(3) = [0, 1, 0]
  type(cudecompHandle) :: handle
  type(cudecompGridDesc) :: grid
  type(cudecompGridDescConfig) :: config
  type(cudecompPencilInfo) :: x, y
  type(cell), target :: cells(200), others(200)
  real, pointer :: p(:), q(:)
  real :: work(2000)
  real, allocatable :: vel(:, :, :, :)
  integer :: dtype = CUDECOMP_DOUBLE, neighbour
  integer(c_int) :: ierror

  call MPI_Init(ierror)
  call ok(cudecompInit(handle, MPI_COMM_WORLD))
  call ok(cudecompGridDescConfigSetDefaults(config))
  config%gdims = int(n, c_int)
  config%pdims = [2, 3]
  call ok(cudecompGridDescCreate(handle, grid, config))
  call ok(cudecompGetPencilInfo(handle, grid, x, 1))
  call ok(cudecompGetPencilInfo(handle, grid, y, 2))
  call ok(cudecompGetShiftedRank(handle, grid, 1, 1, 1, .false., neighbour))
  if (neighbour /= -1) error stop 'there is a rank past the wall'

  call point_at_pressure(p, cells)
  call point_at_pressure(q, others)
  call refill()
  call ok(cudecompTransposeXToY(handle, grid, p, q, work, dtype))
  call require_y(others, 'from pointer to pointer')
  call ok(cudecompTransposeXToY(handle, grid, p, p, work(::2), dtype))
  call require_y(cells, 'in place through a pointer')
  call refill()
  call ok(cudecompTransposeXToY(handle, grid, cells%pressure, cells%pressure, work, dtype))
  call require_y(cells, 'in place in a component')

  call ok(cudecompGetPencilInfo(handle, grid, x, 1, ghosts))
  allocate (vel(3, x%shape(1), x%shape(2), x%shape(3)), source=-1.0)
  vel(2, :, :, :) = reshape(values(x), x%shape)
  vel(2, :, ::x%shape(2) - 1, :) = 0
  call ok(cudecompUpdateHalosX(handle, grid, vel(2, :, :, :), work, dtype, ghosts, &
                               [.true., .true., .true.], 2))
  if (any([vel(2, :, :, :)] /= values(x)) .or. any(vel(::2, :, :, :) /= -1)) then
    error stop 'the ghosts of a section are wrong'
  end if
  call MPI_Finalize(ierror)

contains

  subroutine ok(status)
    integer(c_int), intent(in) :: status
    if (status /= CUDECOMP_RESULT_SUCCESS) error stop 'a call failed'
  end subroutine

  subroutine point_at_pressure(pressure, all)
    real, pointer, intent(out) :: pressure(:)
    type(cell), target, intent(inout) :: all(:)
    pressure => all%pressure
  end subroutine

  ! Of the owned cells, and of the periodic ghosts in y.
  function values(pencil)
    type(cudecompPencilInfo), intent(in) :: pencil
    real, allocatable :: values(:)
    integer :: i, j, k
    associate (lo => pencil%lo, hi => pencil%hi, halo => pencil%halo_extents(2))
      values = [(((real(i + 100*modulo(j, n(2)) + 10000*k), i=lo(1), hi(1)), &
                  j=lo(2) - halo, hi(2) + halo), k=lo(3), hi(3))]
    end associate
  end function

  subroutine refill()
    cells = cell(-1, -1)
    others = cell(-1, -1)
    cells(:x%size)%pressure = values(x)
  end subroutine

  subroutine require_y(all, how)
    type(cell), intent(in) :: all(:)
    character(*), intent(in) :: how
    if (any(all(:y%size)%pressure /= values(y)) .or. any(all%density /= -1)) error stop how
  end subroutine
end program
