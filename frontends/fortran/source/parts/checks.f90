! Turns Fortran's arguments into C's, and C's status into `stat` and `errmsg`.
!
! A failed check does not return early, which could leave other ranks waiting. It calls `object`,
! and the next C call then fails in its own proper way: on all ranks, or by failing its plan.
module gridloom_checks_part
  use, intrinsic :: iso_c_binding
  use gridloom_constants_part
  implicit none
  private
  public :: gridloom_last_error, gridloom_version
  public :: object, conclude, conclude_alone, refusal, text, from_c_string
  public :: flag, flags, per_axis, c_axis, skipped_axes, or_default, c_stream

  interface text
    module procedure text_of_number, text_of_long, text_of_list
  end interface

  interface
    subroutine c_object(problem) bind(c, name='gridloom_fortran_object')
      import
      character(kind=c_char), intent(in) :: problem(*)
    end subroutine
    integer(c_int) function c_check(subject) bind(c, name='gridloom_fortran_check')
      import
      character(kind=c_char), intent(in) :: subject(*)
    end function
    subroutine c_abort(status) bind(c, name='gridloom_fortran_abort')
      import
      integer(c_int), value :: status
    end subroutine
    type(c_ptr) function c_last_error() bind(c, name='gridloom_last_error')
      import
    end function
    type(c_ptr) function c_version() bind(c, name='gridloom_version')
      import
    end function
    integer(c_size_t) function c_length(string) bind(c, name='strlen')
      import
      type(c_ptr), value :: string
    end function
  end interface

contains

  !> The whole message of this thread's latest failure.
  function gridloom_last_error() result(message)
    character(:), allocatable :: message
    message = from_c_string(c_last_error())
  end function

  function gridloom_version() result(version)
    character(:), allocatable :: version
    version = from_c_string(c_version())
  end function

  subroutine object(problem)
    character(*), intent(in) :: problem
    call c_object(problem//c_null_char)
  end subroutine

  subroutine conclude(status, stat, errmsg)
    integer(c_int), intent(in) :: status
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    if (present(stat)) stat = status
    if (status == gridloom_success) return
    if (present(errmsg)) errmsg = gridloom_last_error()
    if (.not. present(stat)) call c_abort(status)
  end subroutine

  !> Concludes a procedure that has no C call to raise its objection.
  subroutine conclude_alone(subject, succeeded, stat, errmsg)
    character(*), intent(in) :: subject
    logical, intent(out) :: succeeded
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    integer(c_int) :: status
    status = c_check(subject//c_null_char)
    succeeded = status == gridloom_success
    call conclude(status, stat, errmsg)
  end subroutine

  !> Raises `problem` at once, for a procedure that no other rank waits for.
  integer(c_int) function refusal(subject, problem) result(status)
    character(*), intent(in) :: subject, problem
    call object(problem)
    status = c_check(subject//c_null_char)
  end function

  integer(c_int) function flag(given)
    logical, optional, intent(in) :: given
    flag = 0
    if (present(given)) flag = merge(1_c_int, 0_c_int, given)
  end function

  integer(c_int) function or_default(given)
    integer, optional, intent(in) :: given
    or_default = 0
    if (present(given)) or_default = int(given, c_int)
  end function

  type(c_ptr) function c_stream(stream)
    integer(c_intptr_t), optional, intent(in) :: stream
    c_stream = c_null_ptr
    if (present(stream)) c_stream = transfer(stream, c_stream)
  end function

  ! In the checks below, `axes` is out of range if the handle or the extents that it comes from are
  ! wrong. The C call reports that better.

  logical function is_known(axes)
    integer, intent(in) :: axes
    is_known = axes >= 1 .and. axes <= gridloom_max_axes
  end function

  !> A list with an entry for each axis, or zeros if it is absent.
  function per_axis(name, given, axes) result(list)
    character(*), intent(in) :: name
    integer, optional, intent(in) :: given(:)
    integer, intent(in) :: axes
    integer :: list(gridloom_max_axes)
    list = 0
    if (.not. present(given) .or. .not. is_known(axes)) return
    if (size(given) == axes) then
      list(:axes) = given
    else
      call object(name//' has '//text(size(given))//' entries, and must have '//text(axes))
    end if
  end function

  function flags(name, given, axes) result(list)
    character(*), intent(in) :: name
    logical, optional, intent(in) :: given(:)
    integer, intent(in) :: axes
    integer(c_int) :: list(gridloom_max_axes)
    list = 0
    if (present(given)) list = int(per_axis(name, merge(1, 0, given), axes), c_int)
  end function

  integer(c_int) function c_axis(name, axis, axes)
    character(*), intent(in) :: name
    integer, intent(in) :: axis, axes
    c_axis = int(axis - 1, c_int)
    if (is_known(axes) .and. (axis < 1 .or. axis > axes)) then
      call object(name//' = '//text(axis)//' must be from 1 to '//text(axes))
    end if
  end function

  !> Marks the axes that `given` does not name, or none if it is absent.
  function skipped_axes(name, given, axes) result(skip)
    character(*), intent(in) :: name
    integer, optional, intent(in) :: given(:)
    integer, intent(in) :: axes
    integer(c_int) :: skip(gridloom_max_axes)
    integer :: a
    skip = 0
    if (.not. present(given) .or. .not. is_known(axes)) return
    skip(:axes) = [(flag(all(given /= a)), a=1, axes)]
    if (size(given) == 0 .or. count(skip(:axes) == 0) /= size(given)) then
      call object(name//' = '//text(given)//' must name distinct axes from 1 to '//text(axes))
    end if
  end function

  function text_of_long(number) result(string)
    integer(c_int64_t), intent(in) :: number
    character(:), allocatable :: string
    character(20) :: digits
    write (digits, '(i0)') number
    string = trim(digits)
  end function

  function text_of_number(number) result(string)
    integer(c_int32_t), intent(in) :: number
    character(:), allocatable :: string
    string = text_of_long(int(number, c_int64_t))
  end function

  function text_of_list(numbers) result(string)
    integer, intent(in) :: numbers(:)
    character(:), allocatable :: string
    integer :: i
    string = '['
    do i = 1, size(numbers)
      if (i > 1) string = string//', '
      string = string//text(numbers(i))
    end do
    string = string//']'
  end function

  function from_c_string(address) result(string)
    type(c_ptr), intent(in) :: address
    character(:), allocatable :: string
    character(kind=c_char), pointer :: letters(:)
    call c_f_pointer(address, letters, [c_length(address)])
    allocate (character(size(letters)) :: string)
    string = transfer(letters, string)
  end function
end module
