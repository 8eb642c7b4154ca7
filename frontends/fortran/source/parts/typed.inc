  ! The body of a module: the procedures for the type ELEMENT, which is FILE_TYPE in files.
  use, intrinsic :: iso_c_binding
  use gridloom_constants_part
  use gridloom_checks_part
  use gridloom_contexts_part
  use gridloom_layouts_part
  use gridloom_fields_part
  use gridloom_memory_part
  use gridloom_files_part
  implicit none
  private
  public :: gridloom_allocate, gridloom_deallocate, gridloom_view, gridloom_save, gridloom_load

  ELEMENT, parameter :: one_element = 0
  integer(c_int64_t), parameter :: element_bytes = storage_size(one_element)/8

  interface gridloom_allocate
    module procedure allocate_flat, allocate_1, allocate_2, allocate_3, allocate_4, allocate_5
  end interface
  interface gridloom_deallocate
    module procedure deallocate_1, deallocate_2, deallocate_3, deallocate_4, deallocate_5
  end interface
  interface gridloom_view
    module procedure view_1, view_2, view_3, view_4, view_5
  end interface
  interface gridloom_save
    module procedure save_array
  end interface
  interface gridloom_load
    module procedure load_array
  end interface

contains

  !> Collective. Points `array` at `count` zeroed elements of symmetric memory.
  subroutine allocate_flat(array, context, count, stat, errmsg)
    ELEMENT, pointer, intent(out) :: array(:)
    type(gridloom_context), intent(in) :: context
    integer(c_int64_t), intent(in) :: count
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    type(c_ptr) :: address
    integer(c_int) :: status
    nullify (array)
    status = c_allocate(context%handle, count, element_bytes, address)
    call conclude(status, stat, errmsg)
    if (status == gridloom_success) call c_f_pointer(address, array, [count])
  end subroutine

  !> Collective. Writes the owned cells. An old file is replaced only once the new one is complete.
  subroutine save_array(context, path, layout, data, order, stream, stat, errmsg)
    type(gridloom_context), intent(in) :: context
    character(*), intent(in) :: path
    type(gridloom_layout), intent(in) :: layout
    ELEMENT, target, intent(in) :: data(..)
    integer, optional, intent(in) :: order
    integer(c_intptr_t), optional, intent(in) :: stream
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    call conclude(transfer_field(c_save, context, path, layout, FILE_TYPE, &
                                 field_of(data), order, stream), stat, errmsg)
  end subroutine

  !> Collective. Fills the owned cells. The file must have the extents of the layout and this type.
  subroutine load_array(context, path, layout, data, stream, stat, errmsg)
    type(gridloom_context), intent(in) :: context
    character(*), intent(in) :: path
    type(gridloom_layout), intent(in) :: layout
    ELEMENT, target, intent(inout) :: data(..)
    integer(c_intptr_t), optional, intent(in) :: stream
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    call conclude(transfer_field(c_load, context, path, layout, FILE_TYPE, &
                                 field_of(data), stream=stream), stat, errmsg)
  end subroutine

#define ALLOCATE_N allocate_1
#define DEALLOCATE_N deallocate_1
#define VIEW_N view_1
#define COLONS :
#define BOUNDS lo(1):hi(1)
#include "ranked.inc"

#define ALLOCATE_N allocate_2
#define DEALLOCATE_N deallocate_2
#define VIEW_N view_2
#define COLONS :, :
#define BOUNDS lo(1):hi(1), lo(2):hi(2)
#include "ranked.inc"

#define ALLOCATE_N allocate_3
#define DEALLOCATE_N deallocate_3
#define VIEW_N view_3
#define COLONS :, :, :
#define BOUNDS lo(1):hi(1), lo(2):hi(2), lo(3):hi(3)
#include "ranked.inc"

#define ALLOCATE_N allocate_4
#define DEALLOCATE_N deallocate_4
#define VIEW_N view_4
#define COLONS :, :, :, :
#define BOUNDS lo(1):hi(1), lo(2):hi(2), lo(3):hi(3), lo(4):hi(4)
#include "ranked.inc"

#define ALLOCATE_N allocate_5
#define DEALLOCATE_N deallocate_5
#define VIEW_N view_5
#define COLONS :, :, :, :, :
#define BOUNDS lo(1):hi(1), lo(2):hi(2), lo(3):hi(3), lo(4):hi(4), lo(5):hi(5)
#include "ranked.inc"

#undef ELEMENT
#undef FILE_TYPE
