! The library's arrays, as far as their type and rank do not matter. The rest is in typed.inc.
module gridloom_memory_part
  use, intrinsic :: iso_c_binding
  use gridloom_constants_part
  use gridloom_checks_part
  use gridloom_layouts_part
  use gridloom_fields_part
  implicit none
  private
  public :: gridloom_copy_from_host, gridloom_copy_to_host
  public :: c_allocate, c_free, require_dimensions, require_room

  abstract interface
    integer(c_int) function c_copy(array, host, count, stream) bind(c)
      import
      type(c_ptr), value :: array, host, stream
      integer(c_int64_t), value :: count
    end function
  end interface

  procedure(c_copy), bind(c, name='gridloom_copy_from_host') :: c_copy_from_host
  procedure(c_copy), bind(c, name='gridloom_copy_to_host') :: c_copy_to_host

  interface
    integer(c_int) function c_allocate(context, count, element_bytes, array) &
      bind(c, name='gridloom_allocate')
      import
      type(c_ptr), value :: context
      integer(c_int64_t), value :: count, element_bytes
      type(c_ptr), intent(out) :: array
    end function
    integer(c_int) function c_free(array) bind(c, name='gridloom_free')
      import
      type(c_ptr), value :: array
    end function
  end interface

contains

  !> Fills a whole array from `gridloom_allocate`, after the work in `stream`, and waits until done.
  subroutine gridloom_copy_from_host(array, host, stream, stat, errmsg)
    type(*), target, intent(inout) :: array(..)
    type(*), target, intent(in) :: host(..)
    integer(c_intptr_t), optional, intent(in) :: stream
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    call conclude(copy(c_copy_from_host, gridloom_field(array), gridloom_field(host), stream), &
                  stat, errmsg)
  end subroutine

  !> The same in the other direction.
  subroutine gridloom_copy_to_host(array, host, stream, stat, errmsg)
    type(*), target, intent(in) :: array(..)
    type(*), target, intent(inout) :: host(..)
    integer(c_intptr_t), optional, intent(in) :: stream
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    call conclude(copy(c_copy_to_host, gridloom_field(array), gridloom_field(host), stream), &
                  stat, errmsg)
  end subroutine

  integer(c_int) function copy(c_call, array, host, stream) result(status)
    procedure(c_copy) :: c_call
    type(gridloom_field), intent(in) :: array, host
    integer(c_intptr_t), optional, intent(in) :: stream
    call require_fit('host', host, array%outline)
    if (host%count /= array%count) then
      call object('host has '//text(host%count)//' elements, but array has '//text(array%count))
    end if
    status = c_call(array%address, host%address, array%count, c_stream(stream))
  end function

  subroutine require_dimensions(layout, dimensions)
    type(gridloom_layout), intent(in) :: layout
    integer, intent(in) :: dimensions
    if (.not. c_associated(layout%handle)) then
      call object('layout has not been created')
    else if (layout%axes /= dimensions) then
      call object('the pointer has '//text(dimensions)//' dimensions, but the layout has '// &
                  text(layout%axes)//' axes')
    end if
  end subroutine

  subroutine require_room(memory, layout, element_bytes)
    type(gridloom_field), intent(in) :: memory
    type(gridloom_layout), intent(in) :: layout
    integer(c_int64_t), intent(in) :: element_bytes
    if (.not. memory%is_dense) call object('memory is not contiguous')
    if (memory%count == huge(memory%count)) return
    associate (has => memory%count*memory%outline%element_bytes, needs => layout%size*element_bytes)
      if (has < needs) then
        call object('memory has '//text(has)//' bytes, but the layout needs '//text(needs))
      end if
    end associate
  end subroutine
end module
