! What the interface promises, worked out on whole arrays with no help from the library.
module oracle
  use decomp_2d_mpi
  implicit none

  integer :: rows, columns, world_rank
  logical :: remainders_first
  character(:), allocatable :: folder

contains

  subroutine expect(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    if (holds) return
    print "(3a, 3(i0, a), l1)", "FAILED: ", what, " on rank ", world_rank, " of ", rows, " x ", &
      columns, ", remainders first: ", remainders_first
    error stop
  end subroutine

  !> Cells are dealt out one by one, from the first rank up or from the last rank down.
  function widths(cells, parts)
    integer, intent(in) :: cells, parts
    integer :: widths(0:parts - 1), cell
    widths = 0
    do cell = 0, cells - 1
      widths(mod(cell, parts)) = widths(mod(cell, parts)) + 1
    end do
    if (.not. remainders_first) widths = widths(parts - 1:0:-1)
  end function

  subroutine find_bounds(extents, pencil, first, last)
    integer, intent(in) :: extents(3), pencil
    integer, intent(out) :: first(3), last(3)
    integer :: split(2), parts(2), place(2), side
    integer, allocatable :: cells(:)
    split = pack([1, 2, 3], [1, 2, 3] /= pencil)
    parts = [rows, columns]
    place = [world_rank / columns, mod(world_rank, columns)]
    first = 1
    last = extents
    do side = 1, 2
      cells = widths(extents(split(side)), parts(side))
      first(split(side)) = 1 + sum(cells(:place(side)))
      last(split(side)) = sum(cells(:place(side) + 1))
    end do
  end subroutine

  !> Each cell has another whole number.
  function numbered(extents) result(whole)
    integer, intent(in) :: extents(3)
    real(mytype) :: whole(extents(1), extents(2), extents(3))
    integer :: cell
    whole = reshape([(real(cell, mytype), cell = 1, product(extents))], extents)
  end function

  !> This rank's part of a whole array.
  function share(whole, pencil)
    real(mytype), intent(in) :: whole(:, :, :)
    integer, intent(in) :: pencil
    real(mytype), allocatable :: share(:, :, :)
    integer :: lo(3), hi(3)
    call find_bounds(shape(whole), pencil, lo, hi)
    share = whole(lo(1):hi(1), lo(2):hi(2), lo(3):hi(3))
  end function

  function complex_share(whole, pencil)
    complex(mytype), intent(in) :: whole(:, :, :)
    integer, intent(in) :: pencil
    complex(mytype), allocatable :: complex_share(:, :, :)
    complex_share = cmplx(share(real(whole), pencil), share(aimag(whole), pencil), mytype)
  end function

  !> The plain sums of a DFT along `axes` in turn, with exp(sign i ...).
  function dft(whole, sign, axes) result(modes)
    complex(mytype), intent(in) :: whole(:, :, :)
    integer, intent(in) :: sign, axes(:)
    complex(mytype), allocatable :: modes(:, :, :)
    complex(real64), allocatable :: lines(:, :, :), matrix(:, :)
    real(real64), parameter :: pi = acos(-1.0_real64)
    integer :: extents(3), a, n, j, k
    extents = shape(whole)
    modes = whole
    do a = 1, size(axes)
      n = extents(axes(a))
      matrix = reshape([((exp(cmplx(0, sign * 2 * pi * mod(j * k, n) / n, real64)), &
                          j = 0, n - 1), k = 0, n - 1)], [n, n])
      lines = reshape(modes, [product(extents(:axes(a) - 1)), n, product(extents(axes(a) + 1:))])
      do k = 1, size(lines, 3)
        lines(:, :, k) = matmul(lines(:, :, k), matrix)
      end do
      modes = cmplx(reshape(lines, extents), kind=mytype)
    end do
  end function

  !> All the bytes of a file in `folder`.
  function bytes_of(name) result(bytes)
    character(*), intent(in) :: name
    character, allocatable :: bytes(:)
    integer :: unit, length, error
    open (newunit=unit, file=folder // "/" // name, access="stream", action="read", status="old")
    inquire (unit, size=length)
    allocate (bytes(length))
    read (unit) bytes
    close (unit)
    call MPI_Barrier(MPI_COMM_WORLD, error)
  end function

  subroutine expect_file(name, bytes)
    character(*), intent(in) :: name
    character, intent(in) :: bytes(:)
    character, allocatable :: found(:)
    allocate (found, source=bytes_of(name))
    call expect(size(found) == size(bytes), "the size of " // name)
    call expect(all(found == bytes), "the bytes of " // name)
  end subroutine
end module
