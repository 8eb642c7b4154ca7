! The communication of a channel-flow solver, written as such programs are: periodic in x and y with
! walls in z, one descriptor for the real grid and one for the output of a real FFT, one buffer that
! is workspace and scratch in turn, and no clean-up. Every value is checked against a formula.
!
! Arithmetic is done on the host, so that the program runs on any memory.
program channel
  use mpi_f08
  use cudecomp
  implicit none

  interface
    subroutine select_gpu(rank) bind(c)
      import
      integer(c_int), value :: rank
    end subroutine
    type(c_ptr) function plain_memory(bytes) bind(c)
      import
      integer(c_size_t), value :: bytes
    end function
    subroutine copy_memory(to, from, bytes) bind(c)
      import
      type(*) :: to(*), from(*)
      integer(c_size_t), value :: bytes
    end subroutine
  end interface

  integer, parameter :: rp = c_double, n(3) = [22, 13, 11], ghosts(3) = 1
  logical, parameter :: periodic(3) = [.true., .true., .false.]
  type(cudecompHandle) :: handle
  type(cudecompGridDesc) :: physical, spectral
  type(cudecompPencilInfo) :: inner, px, py, pz
  real(rp), pointer, contiguous :: u(:, :, :), work(:), x(:), y(:)
  real(rp), allocatable :: live(:)
  integer(c_int64_t) :: work_size
  integer :: rank, step, surplus(3)
  integer(cuda_stream_kind) :: stream = 0

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call select_gpu(rank)
  call set_up()
  do step = 1, 3
    call update_boundaries()
    call solve_for_pressure()
  end do
  call use_the_rest()
  if (rank == 0) print '(a)', '[       OK ] channel'
  call MPI_Finalize()

contains

  subroutine require(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    if (holds) return
    print '(a, i0, 2a)', 'On rank ', rank, ', this is wrong: ', what
    call MPI_Abort(MPI_COMM_WORLD, 2)
  end subroutine

  subroutine ok(status)
    integer, intent(in) :: status
    call require(status == CUDECOMP_RESULT_SUCCESS, 'a status')
  end subroutine

  subroutine set_up()
    type(cudecompGridDescConfig) :: config
    type(cudecompGridDescAutotuneOptions) :: options
    integer(c_int64_t) :: halo_size

    call ok(cudecompInit(handle, MPI_COMM_WORLD))
    call ok(cudecompGridDescConfigSetDefaults(config))
    config%gdims = [n(1) + 2, n(2), n(3)]
    config%gdims_dist = n
    config%transpose_axis_contiguous = [.true., .true., .false.]
    config%transpose_comm_backend = 0
    call ok(cudecompGridDescAutotuneOptionsSetDefaults(options))
    call require(c_sizeof(config) == 104 .and. c_sizeof(options) == 320, 'a size')
    call require(c_sizeof(px) == 96 .and. options%halo_axis == 1, 'a size or halo_axis')
    options%n_warmup_trials = 1
    options%n_trials = 1
    options%autotune_transpose_backend = .true.
    options%transpose_use_inplace_buffers(2:3) = .true.
    options%transpose_input_halo_extents(:, 1) = ghosts
    ! Transposes are fastest on a slab, which would leave less to test.
    config%pdims = [2, 3]
    call ok(cudecompGridDescCreate(handle, spectral, config, options))
    call require(cudecompTransposeCommBackendToString(config%transpose_comm_backend) /= 'ERROR', &
                 'the tuned transpose backend')

    config%gdims = n
    config%gdims_dist = 0
    config%transpose_axis_contiguous = .false.
    config%halo_comm_backend = 0
    options%autotune_transpose_backend = .false.
    options%autotune_halo_backend = .true.
    options%halo_extents = ghosts
    options%halo_periods = periodic
    call ok(cudecompGridDescCreate(handle, physical, config, options=options))
    call require(cudecompHaloCommBackendToString(config%halo_comm_backend) /= 'ERROR', &
                 'the tuned halo backend')

    call ok(cudecompGetPencilInfo(handle, physical, inner, 1))
    call ok(cudecompGetPencilInfo(handle, spectral, px, 1))
    call ok(cudecompGetTransposeWorkspaceSize(handle, spectral, work_size))
    call ok(cudecompGetHaloWorkspaceSize(handle, physical, 1, ghosts, halo_size))
    call ok(cudecompMalloc(handle, spectral, x, 3 * work_size))
    work_size = max(work_size, halo_size) + 3
    call ok(cudecompMalloc(handle, spectral, work, work_size))
    call c_f_pointer(plain_memory(24 * work_size), y, [3 * work_size])
    call c_f_pointer(plain_memory(8_c_size_t * product(inner%shape + 2)), u, inner%shape + 2)
  end subroutine

  pure real(rp) function flow(cell)
    integer, intent(in) :: cell(3)
    flow = cell(1) + 100 * cell(2) + 10000 * cell(3) + 1000000 * step
  end function

  ! Beyond the walls the values differ from any inside, and from wall to wall.
  pure real(rp) function flow_or_wall(cell)
    integer, intent(in) :: cell(3)
    flow_or_wall = flow(merge(modulo(cell - 1, n) + 1, cell, periodic))
    if (cell(3) < 1 .or. cell(3) > n(3)) flow_or_wall = -flow_or_wall
  end function

  ! The program's own data is in `work` until the library is called, while other ranks run ahead.
  subroutine use_work_as_scratch()
    real(rp) :: found(work_size), start
    integer :: i
    live = [(real(i + rank + step, rp), i = 1, int(work_size))]
    call copy_memory(work, live, 8 * work_size)
    start = MPI_Wtime()
    do while (rank == step .and. MPI_Wtime() < start + 0.005)
    end do
    call copy_memory(found, work, 8 * work_size)
    call require(all(found == live), 'the data that was kept in work')
  end subroutine

  subroutine update_boundaries()
    real(rp) :: host(size(u, 1), size(u, 2), size(u, 3)), expected(size(u, 1), size(u, 2), size(u, 3))
    integer :: i, j, k, dim, cell(3)
    logical :: is_known(3)

    do concurrent (i = 1:size(u, 1), j = 1:size(u, 2), k = 1:size(u, 3))
      cell = inner%lo + [i, j, k] - 2
      is_known = cell >= inner%lo .and. cell <= inner%hi
      is_known(3) = is_known(3) .or. cell(3) < 1 .or. cell(3) > n(3)
      expected(i, j, k) = flow_or_wall(cell)
      host(i, j, k) = merge(expected(i, j, k), 0.5_rp, all(is_known))
    end do
    call copy_memory(u, host, c_sizeof(0.0_rp) * size(u))
    do dim = 1, 3
      call use_work_as_scratch()
      call ok(cudecompUpdateHalosX(handle, physical, u, work, CUDECOMP_DOUBLE, ghosts, periodic, &
                                   dim, stream=stream))
    end do
    call copy_memory(host, u, c_sizeof(0.0_rp) * size(u))
    call require(all(host == expected), 'a ghost, an edge or a corner')
  end subroutine

  ! The flow in a pencil's owned cells, and zeros elsewhere.
  function painted(pencil) result(values)
    type(cudecompPencilInfo), intent(in) :: pencil
    real(rp) :: values(pencil%shape(1), pencil%shape(2), pencil%shape(3))
    integer :: i, j, k, at(3), cell(3)
    do concurrent (i = 1:pencil%shape(1), j = 1:pencil%shape(2), k = 1:pencil%shape(3))
      at = pencil%lo + [i, j, k] - 1 - pencil%halo_extents(pencil%order)
      cell(pencil%order) = at
      values(i, j, k) = merge(flow(cell), 0.0_rp, all(at >= pencil%lo .and. at <= pencil%hi))
    end do
  end function

  subroutine require_flow(field, pencil, what)
    real(rp), intent(in) :: field(*)
    type(cudecompPencilInfo), intent(in) :: pencil
    character(*), intent(in) :: what
    real(rp) :: found(pencil%shape(1), pencil%shape(2), pencil%shape(3))
    call copy_memory(found, field, 8 * pencil%size)
    call require(all(found == painted(pencil) .or. painted(pencil) == 0), what)
  end subroutine

  subroutine solve_for_pressure()
    ! Only some ranks pad, and only some of those meet a new padding at each step.
    surplus = [modulo(rank, 2), 0, merge(step, 0, rank == 4)]
    call ok(cudecompGetPencilInfo(handle, spectral, px, 1, halo_extents=ghosts))
    call ok(cudecompGetPencilInfo(handle, spectral, py, 2, padding=surplus))
    call ok(cudecompGetPencilInfo(handle, spectral, pz, 3))
    call copy_memory(x, painted(px), 8 * px%size)

    call use_work_as_scratch()
    call ok(cudecompTransposeXToY(handle, spectral, x, y, work, CUDECOMP_DOUBLE, &
                                  input_halo_extents=ghosts, output_padding=surplus, stream=stream))
    call require_flow(y, py, 'X to Y')
    call use_work_as_scratch()
    call ok(cudecompTransposeYToZ(handle, spectral, y, y, work(4), CUDECOMP_DOUBLE, &
                                  input_padding=surplus))
    call require_flow(y, pz, 'Y to Z')
    call use_work_as_scratch()
    call ok(cudecompTransposeZToY(handle=handle, grid_desc=spectral, input=y, output=x, &
                                  work=work(2:), dtype=CUDECOMP_DOUBLE, output_padding=surplus))
    call require_flow(x, py, 'Z to Y')
    call ok(cudecompTransposeYToX(handle, spectral, x, x, work, CUDECOMP_DOUBLE, [0, 0, 0], ghosts, &
                                  surplus, [0, 0, 0], stream))
    call require_flow(x, px, 'Y to X')
  end subroutine

  ! The parts of the module that the solver has no need of.
  subroutine use_the_rest()
    type(cudecompHandle) :: other
    type(cudecompGridDesc) :: grid
    type(cudecompGridDescConfig) :: config, kept
    real(c_float), pointer :: r4(:)
    complex(c_float_complex), pointer :: c4(:)
    complex(c_double_complex), pointer, contiguous :: c8(:)
    integer(c_int64_t) :: bytes
    integer :: neighbour

    call ok(cudecompGetShiftedRank(handle, physical, 1, 3, 1, .false., neighbour))
    call require(neighbour == merge(-1, rank + 1, modulo(rank, 3) == 2), 'the rank above')
    call ok(cudecompGetShiftedRank(handle, physical, 1, 2, 1, .true., neighbour))
    call require(neighbour == modulo(rank + 3, 6), 'the rank beside')
    call ok(cudecompGetDataTypeSize(CUDECOMP_DOUBLE_COMPLEX, bytes))
    call require(bytes == 16, 'the size of a type')
    call require(cudecompHaloCommBackendToString(2) // '.' == 'MPI (blocking).', 'a text')

    call ok(cudecompInit(other, MPI_COMM_WORLD%MPI_VAL))
    call ok(cudecompGridDescConfigSetDefaults(config))
    config%gdims = n
    config%pdims = [3, 2]
    config%transpose_mem_order = 0
    call require(cudecompGridDescCreate(other, grid, config) == CUDECOMP_RESULT_INVALID_USAGE, &
                 'an order of zeros')
    config%transpose_mem_order = reshape([1, 2, 3, 3, 1, 2, 2, 1, 3], [3, 3])
    call ok(cudecompGridDescCreate(other, grid, config))
    call ok(cudecompGetGridDescConfig(other, grid, kept))
    call ok(cudecompGetPencilInfo(other, grid, py, 2))
    call require(all(py%order == [3, 1, 2]) .and. py%lo(3) == 1 .and. py%hi(3) == n(2), 'an order')
    call require(all(kept%transpose_mem_order == config%transpose_mem_order), 'the config')

    call ok(cudecompMalloc(other, grid, r4, 5_c_int64_t))
    call ok(cudecompMalloc(other, grid, c4, 2000_c_int64_t))
    call ok(cudecompMalloc(other, grid, c8, 2000_c_int64_t))
    call require(size(r4) == 5 .and. size(c8) == 2000, 'the length of a buffer')
    call ok(cudecompUpdateHalosY(other, grid, c4, c8, CUDECOMP_FLOAT_COMPLEX, ghosts, periodic, 1))
    call ok(cudecompUpdateHalosZ(other, grid, c8, c4, CUDECOMP_DOUBLE_COMPLEX, ghosts, periodic, &
                                 2, padding=[1, 0, 0]))
    call ok(cudecompFree(other, grid, r4))
    call ok(cudecompFree(other, grid, c4))
    call ok(cudecompFree(other, grid, c8))
    call require(.not. associated(c8), 'a freed pointer')
    call ok(cudecompGridDescDestroy(other, grid))
    call ok(cudecompFinalize(other))
  end subroutine

end program channel
