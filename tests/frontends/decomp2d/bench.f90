! Times the drop-in on allocatable arrays, beside what a program would do without it.
!
! Usage: decomp2d_bench [transposes] [fresh] [ffts]
module contenders
  use, intrinsic :: iso_c_binding, only: c_double, c_int
  use decomp_2d
  use decomp_2d_fft
  use decomp_2d_mpi
  implicit none

  interface
    !> reference.cpp: a forward and a backward `Fft` on Gridloom's own arrays.
    subroutine plan_reference(n, ranks) bind(c)
      import
      integer(c_int), value :: n
      integer(c_int), intent(in) :: ranks(2)
    end subroutine
    subroutine run_reference() bind(c)
    end subroutine
    subroutine drop_reference() bind(c)
    end subroutine
    !> Has the C library take each large array from the system, and give it back when it is freed.
    subroutine map_each_array() bind(c)
    end subroutine
  end interface

  !> The pencils before and after the transpose, which is from `axis` to the next.
  real(mytype), allocatable, dimension(:, :, :) :: before, after
  integer :: axis
  logical :: is_fresh = .false.
  real(mytype), allocatable :: outbox(:), inbox(:)
  complex(mytype), allocatable :: modes(:, :, :)
  !> The ranks that exchange blocks, and how they split the two axes.
  integer :: peers
  integer, allocatable :: lower_widths(:), upper_widths(:)

contains

  subroutine allocate_after()
    if (axis == 1) call alloc_y(after)
    if (axis == 2) call alloc_z(after)
  end subroutine

  !> There and back, or only there if the output is fresh.
  subroutine by_drop_in()
    if (is_fresh) call allocate_after()
    if (axis == 1) call transpose_x_to_y(before, after)
    if (axis == 2) call transpose_y_to_z(before, after)
    if (is_fresh) return
    if (axis == 1) call transpose_y_to_x(after, before)
    if (axis == 2) call transpose_z_to_y(after, before)
  end subroutine

  subroutine by_baseline()
    if (is_fresh) call allocate_after()
    call exchange(before, axis, lower_widths, after, axis + 1, upper_widths)
    if (is_fresh) return
    call exchange(after, axis + 1, upper_widths, before, axis, lower_widths)
  end subroutine

  !> Pack, `MPI_Alltoallv` and unpack, or an assignment if there is no peer.
  subroutine exchange(from, from_axis, from_widths, to, to_axis, to_widths)
    real(mytype), contiguous, intent(in) :: from(:, :, :)
    real(mytype), contiguous, intent(out) :: to(:, :, :)
    integer, intent(in) :: from_axis, from_widths(:), to_axis, to_widths(:)
    integer, dimension(size(from_widths)) :: sent, sent_at, received, received_at
    integer :: lo(3), hi(3), p, error
    if (size(from_widths) == 1) then
      to = from
      return
    end if
    sent = size(from) / size(from, from_axis) * from_widths
    received = size(to) / size(to, to_axis) * to_widths
    do p = 1, size(sent)
      sent_at(p) = sum(sent(:p - 1))
      received_at(p) = sum(received(:p - 1))
      call find_block(shape(from), from_axis, from_widths(:p), lo, hi)
      call pack_block(from, lo, hi, outbox(sent_at(p) + 1:))
    end do
    call MPI_Alltoallv(outbox, sent, sent_at, real_type, inbox, received, received_at, real_type, &
                       peers, error)
    do p = 1, size(sent)
      call find_block(shape(to), to_axis, to_widths(:p), lo, hi)
      call unpack_block(inbox(received_at(p) + 1:), lo, hi, to)
    end do
  end subroutine

  !> The last of the blocks with those widths.
  subroutine find_block(extents, along, widths, lo, hi)
    integer, intent(in) :: extents(3), along, widths(:)
    integer, intent(out) :: lo(3), hi(3)
    hi = merge(sum(widths), extents, [1, 2, 3] == along)
    lo = merge(hi - widths(size(widths)) + 1, 1, [1, 2, 3] == along)
  end subroutine

  subroutine pack_block(array, lo, hi, message)
    real(mytype), contiguous, intent(in) :: array(:, :, :)
    integer, intent(in) :: lo(3), hi(3)
    real(mytype), intent(out) :: message(lo(1):hi(1), lo(2):hi(2), lo(3):hi(3))
    message = array(lo(1):hi(1), lo(2):hi(2), lo(3):hi(3))
  end subroutine

  subroutine unpack_block(message, lo, hi, array)
    integer, intent(in) :: lo(3), hi(3)
    real(mytype), intent(in) :: message(lo(1):hi(1), lo(2):hi(2), lo(3):hi(3))
    real(mytype), contiguous, intent(inout) :: array(:, :, :)
    array(lo(1):hi(1), lo(2):hi(2), lo(3):hi(3)) = message
  end subroutine

  subroutine transform()
    call decomp_2d_fft_3d(before, modes)
    call decomp_2d_fft_3d(modes, after)
  end subroutine

  subroutine transform_own_arrays()
    call run_reference()
  end subroutine

  !> Of the slowest rank, for each call.
  real(c_double) function seconds_of(work, calls) result(seconds)
    procedure(transform) :: work
    integer, intent(in) :: calls
    integer :: i, error
    call work()
    call MPI_Barrier(MPI_COMM_WORLD, error)
    seconds = MPI_Wtime()
    do i = 1, calls
      call work()
    end do
    seconds = (MPI_Wtime() - seconds) / calls
    call MPI_Allreduce(MPI_IN_PLACE, seconds, 1, MPI_DOUBLE_PRECISION, MPI_MAX, MPI_COMM_WORLD, error)
  end function

  real(c_double) function median(values)
    real(c_double), intent(in) :: values(:)
    integer :: i
    median = minval(values, [(2 * count(values <= values(i)) > size(values), i = 1, size(values))])
  end function

  !> The two take turns. `target` is the least ratio of the other's time to the drop-in's.
  subroutine compare(work, drop_in, other, target)
    character(*), intent(in) :: work
    procedure(transform) :: drop_in, other
    real, intent(in) :: target
    real(c_double) :: ours(9), theirs(9)
    integer :: calls, trial
    calls = 1 + int(0.02 / seconds_of(drop_in, 1))
    do trial = 1, size(ours)
      ours(trial) = seconds_of(drop_in, calls)
      theirs(trial) = seconds_of(other, calls)
    end do
    if (nrank /= 0) return
    print "(a12, i6, i5, a, i0, 2f12.3, 2f8.2, a)", work, nx_global, size(decomp_main%x1dist), " x ", &
      size(decomp_main%z2dist), 1000 * median(ours), 1000 * median(theirs), median(theirs / ours), &
      target, trim(merge("        ", "  missed", median(theirs / ours) >= target))
  end subroutine

  subroutine time_transpose(from_axis)
    integer, intent(in) :: from_axis
    character(*), parameter :: names(2) = ["x, y", "y, z"]
    real(mytype), allocatable :: expected(:, :, :)
    integer :: error
    axis = from_axis
    if (axis == 1) then
      call alloc_x(before)
      lower_widths = decomp_main%x1dist
      upper_widths = decomp_main%y1dist
    else
      call alloc_y(before)
      lower_widths = decomp_main%y2dist
      upper_widths = decomp_main%z2dist
    end if
    call MPI_Cart_sub(DECOMP_2D_COMM_CART_X, [axis == 1, axis == 2], peers, error)
    call allocate_after()
    call random_number(before)
    before = before + nrank
    allocate (outbox(max(size(before), size(after))), inbox(max(size(before), size(after))))
    call by_baseline()
    allocate (expected, source=after)
    after = 0
    call by_drop_in()
    if (any(after /= expected)) call decomp_2d_abort(1, "the two transposes differ")

    if (is_fresh) then
      call compare("fresh " // names(axis), by_drop_in, by_baseline, 1.3)
    else if (size(lower_widths) == 1) then
      call compare("local " // names(axis), by_drop_in, by_baseline, 1.0)
    else
      call compare(names(axis), by_drop_in, by_baseline, merge(2.0, 1.0, nx_global >= 128))
    end if
    deallocate (outbox, inbox)
    call MPI_Comm_free(peers, error)
  end subroutine

  subroutine time_fft()
    call decomp_2d_fft_init(PHYSICAL_IN_Z)
    call plan_reference(nx_global, get_decomp_dims())
    call alloc_z(before)
    call alloc_z(after)
    call alloc_x(modes, decomp_2d_fft_get_sp())
    call random_number(before)
    after = 0
    modes = 0
    call compare("fft", transform, transform_own_arrays, 1 / 1.2)
    call drop_reference()
    call decomp_2d_fft_finalize()
  end subroutine
end module

program bench
  use contenders
  implicit none
  character(256) :: command
  integer :: ranks, rank, error

  call MPI_Init(error)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call map_each_array()
  decomp_log = D2D_LOG_QUIET
  if (rank == 0) print "(a)", "        work     n   ranks  drop-in ms    other ms   ratio  target"
  if (is_wanted("transposes")) call on_each_grid([64, 128, 256], .false.)
  if (is_wanted("ffts")) call on_each_grid([128, 129], .true.)
  if (is_wanted("fresh")) then
    is_fresh = .true.
    call on_each_grid([128], .false.)
  end if
  call MPI_Finalize(error)

contains

  logical function is_wanted(work)
    character(*), intent(in) :: work
    integer :: given
    is_wanted = command_argument_count() == 0
    do given = 1, command_argument_count()
      call get_command_argument(given, command)
      if (command == work) is_wanted = .true.
    end do
  end function

  subroutine on_each_grid(sizes, is_fft)
    integer, intent(in) :: sizes(:)
    logical, intent(in) :: is_fft
    integer :: s, factor, rows, columns
    do s = 1, size(sizes)
      do factor = 1, ranks
        if (mod(ranks, factor) /= 0) cycle
        rows = factor
        columns = ranks / factor
        call decomp_2d_init(sizes(s), sizes(s), sizes(s), rows, columns)
        if (is_fft) call time_fft()
        if (.not. is_fft) call time_transpose(1)
        if (.not. is_fft) call time_transpose(2)
        call decomp_2d_finalize()
      end do
    end do
  end subroutine
end program
