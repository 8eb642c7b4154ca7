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
  public :: c_allocate, c_free, c_require_layout, c_set_layout, c_view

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
    subroutine c_require_alike(array, host) bind(c, name='gridloom_fortran_require_alike')
      import
      type(gridloom_field), intent(in) :: array, host
    end subroutine
    subroutine c_require_layout(layout, dimensions) bind(c, name='gridloom_fortran_require_layout')
      import
      type(c_ptr), value :: layout
      integer(c_int), value :: dimensions
    end subroutine
    subroutine c_set_layout(array, layout) bind(c, name='gridloom_fortran_set_layout')
      import
      type(c_ptr), value :: array
      type(layout_info), intent(in) :: layout
    end subroutine
    integer(c_int) function c_view(memory, layout, element_bytes) &
      bind(c, name='gridloom_fortran_view')
      import
      type(gridloom_field), intent(in) :: memory
      type(layout_info), intent(in) :: layout
      integer(c_int64_t), value :: element_bytes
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
    call conclude(copy(c_copy_from_host, field_of(array), field_of(host), stream), stat, errmsg)
  end subroutine

  !> The same in the other direction.
  subroutine gridloom_copy_to_host(array, host, stream, stat, errmsg)
    type(*), target, intent(in) :: array(..)
    type(*), target, intent(inout) :: host(..)
    integer(c_intptr_t), optional, intent(in) :: stream
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    call conclude(copy(c_copy_to_host, field_of(array), field_of(host), stream), stat, errmsg)
  end subroutine

  integer(c_int) function copy(c_call, array, host, stream) result(status)
    procedure(c_copy) :: c_call
    type(gridloom_field), intent(in) :: array, host
    integer(c_intptr_t), optional, intent(in) :: stream
    call c_require_alike(array, host)
    status = c_call(array%address, host%address, array%count, c_stream(stream))
  end function
end module
