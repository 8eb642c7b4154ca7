! What the Fortran tests share. They run on 6 ranks, and judge each cell by its global index.
module harness
  use, intrinsic :: iso_fortran_env
  use mpi
  use gridloom
  implicit none

  integer, parameter :: n(3) = [7, 11, 13]
  real(real64), parameter :: poison = -7
  type(gridloom_context) :: context
  type(gridloom_pencils) :: pencils  ! 2 by 3.
  integer :: me, stat
  character(400) :: errmsg = ''

contains

  !> Starts MPI and makes the above, on the memory that the first argument names.
  subroutine begin_tests()
    character(20) :: argument
    integer :: memory, ierror
    call context%create(MPI_COMM_WORLD, stat=stat, errmsg=errmsg)
    call expect_error(gridloom_invalid_state, 'MPI_Init')
    call MPI_Init(ierror)
    call MPI_Comm_rank(MPI_COMM_WORLD, me, ierror)
    call get_command_argument(1, argument)
    memory = merge(gridloom_memory_device, gridloom_memory_host, argument == 'device')
    call context%create(MPI_COMM_WORLD, gridloom_context_options(memory=memory, timeout=60))
    call expect(context%rank == me .and. context%ranks == 6, 'the ranks of the context')
    call expect(context%memory == memory, 'the memory of the context')
    call pencils%create(context, n, ranks=[2, 3])
  end subroutine

  subroutine end_tests()
    integer :: ierror
    call context%close()
    call MPI_Finalize(ierror)
    call context%destroy()
    call context%destroy()
    call pencils%destroy()
  end subroutine

  subroutine expect(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    if (holds) return
    write (error_unit, '(a, i0, 2a)') 'rank ', me, ' failed: ', what
    error stop 1
  end subroutine

  !> Judges `stat` and `errmsg`.
  subroutine expect_error(status, words)
    integer, intent(in) :: status
    character(*), intent(in) :: words
    call expect(stat == status .and. index(errmsg, words) > 0, words//', but got: '//trim(errmsg))
    errmsg = ''
  end subroutine

  subroutine expect_refusal(words)
    character(*), intent(in) :: words
    call expect_error(gridloom_invalid_argument, words)
  end subroutine

  pure real(real64) function value_at(cell, seed)
    integer, intent(in) :: cell(3), seed
    value_at = cell(1) + 100*cell(2) + 10000*cell(3) + 1000000*seed
  end function

  !> A host array for `layout` in which the cells from `lo` to `hi`, or else the owned ones, have
  !> the value of their periodic image. The rest is poison.
  function picture(layout, seed, lo, hi) result(values)
    type(gridloom_layout), intent(in) :: layout
    integer, intent(in) :: seed
    integer, optional, intent(in) :: lo(3), hi(3)
    real(real64), allocatable :: values(:, :, :)
    integer :: first(3), last(3), cell(3), a, b, c
    first = layout%lo
    last = layout%hi
    if (present(lo)) first = lo
    if (present(hi)) last = hi
    associate (lower => layout%lower, upper => layout%upper)
      allocate (values(lower(1):upper(1), lower(2):upper(2), lower(3):upper(3)), source=poison)
      do c = lower(3), upper(3)
        do b = lower(2), upper(2)
          do a = lower(1), upper(1)
            cell(layout%order) = [a, b, c]
            if (any(cell < first .or. cell > last)) cycle
            values(a, b, c) = value_at(modulo(cell - 1, n) + 1, seed)
          end do
        end do
      end do
    end associate
  end function

  !> A library array with the picture of `seed`, or all poison without one.
  subroutine make(array, layout, seed)
    real(real64), pointer, intent(out) :: array(:, :, :)
    type(gridloom_layout), intent(in) :: layout
    integer, optional, intent(in) :: seed
    call gridloom_allocate(array, context, layout)
    if (present(seed)) then
      call gridloom_copy_from_host(array, picture(layout, seed))
    else
      call gridloom_copy_from_host(array, 0*picture(layout, 0) + poison)
    end if
  end subroutine

  !> Compares a library array with a picture, and deallocates it.
  subroutine check(array, wanted, what)
    real(real64), pointer, intent(inout) :: array(:, :, :)
    real(real64), intent(in) :: wanted(:, :, :)
    character(*), intent(in) :: what
    real(real64), allocatable :: host(:, :, :)
    allocate (host, mold=wanted)
    call gridloom_copy_to_host(array, host)
    call expect(all(host == wanted), what)
    call gridloom_deallocate(array)
    call expect(.not. associated(array), 'a null pointer after deallocating')
  end subroutine
end module
