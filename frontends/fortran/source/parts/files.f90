! NumPy's .npy files, as far as the type does not matter. The rest is in typed.inc.
module gridloom_files_part
  use, intrinsic :: iso_c_binding
  use gridloom_constants_part
  use gridloom_checks_part
  use gridloom_contexts_part
  use gridloom_layouts_part
  use gridloom_fields_part
  implicit none
  private
  public :: gridloom_inspect_file, c_save, c_load, transfer_field, file_options, c_file_options

  type, bind(c) :: file_options
    integer(c_size_t) :: size
    type(c_ptr) :: stream
    integer(c_int64_t) :: staging_bytes
    integer(c_int) :: order, unused
  end type

  type, bind(c) :: file_info
    integer(c_size_t) :: size
    integer(c_int) :: axes, type, order, unused
    integer(c_int64_t) :: extents(gridloom_max_axes)
  end type

  abstract interface
    integer(c_int) function c_transfer(context, path, layout, type, data, count, options) bind(c)
      import
      type(c_ptr), value :: context, layout, data
      character(kind=c_char), intent(in) :: path(*)
      integer(c_int), value :: type
      integer(c_int64_t), value :: count
      type(file_options), intent(in) :: options
    end function
  end interface

  procedure(c_transfer), bind(c, name='gridloom_save') :: c_save
  procedure(c_transfer), bind(c, name='gridloom_load') :: c_load

  interface
    integer(c_int) function c_inspect(context, path, info) bind(c, name='gridloom_inspect_file')
      import
      type(c_ptr), value :: context
      character(kind=c_char), intent(in) :: path(*)
      type(file_info), intent(inout) :: info
    end function
  end interface

contains

  !> Collective. Reads a file's header, so that a layout can be made to fit it.
  subroutine gridloom_inspect_file(context, path, extents, type, stat, errmsg)
    type(gridloom_context), intent(in) :: context
    character(*), intent(in) :: path
    integer, allocatable, intent(out) :: extents(:)
    integer, optional, intent(out) :: type, stat
    character(*), optional, intent(inout) :: errmsg
    type(file_info) :: info
    logical :: succeeded
    integer(c_int) :: status
    info%size = c_sizeof(info)
    status = c_inspect(context%handle, trim(path)//c_null_char, info)
    call conclude(status, stat, errmsg)
    if (status /= gridloom_success) return
    if (any(info%extents > huge(0))) then
      call object('an extent of '//text(maxval(info%extents))//' does not fit an integer')
    end if
    call conclude_alone('gridloom_inspect_file', succeeded, stat, errmsg)
    if (.not. succeeded) return
    extents = int(info%extents(:info%axes))
    if (present(type)) type = info%type
  end subroutine

  integer(c_int) function transfer_field(c_call, context, path, layout, type, field, order, stream)
    procedure(c_transfer) :: c_call
    type(gridloom_context), intent(in) :: context
    character(*), intent(in) :: path
    type(gridloom_layout), intent(in) :: layout
    integer, intent(in) :: type
    type(gridloom_field), intent(in) :: field
    integer, optional, intent(in) :: order
    integer(c_intptr_t), optional, intent(in) :: stream
    call require_fit('data', field, outline_of(layout, field))
    transfer_field = c_call(context%handle, trim(path)//c_null_char, layout%handle, &
                            int(type, c_int), field%address, field%count, &
                            c_file_options(order, stream))
  end function

  type(file_options) function c_file_options(order, stream) result(options)
    integer, optional, intent(in) :: order
    integer(c_intptr_t), optional, intent(in) :: stream
    options = file_options(c_sizeof(options), c_stream(stream), 0, or_default(order), 0)
  end function
end module
