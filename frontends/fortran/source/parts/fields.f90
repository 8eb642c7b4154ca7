! Data arguments of any type and rank. Only their descriptors are read, so they may be on a GPU.
module gridloom_fields_part
  use, intrinsic :: iso_c_binding
  use gridloom_constants_part
  use gridloom_checks_part
  use gridloom_layouts_part
  implicit none
  private
  public :: gridloom_field, field_of, outline, outline_of, element_bytes_of, require_fit
  public :: run_on_fields, type_of, number_type

  ! These constants and `gridloom_field` are those of gridloom_descriptor.h.
  integer, parameter :: max_rank = 15
  integer, parameter :: integer_category = 1, real_category = 2, complex_category = 3, &
                        derived_category = 4

  !> Refers to an array, so that a call can take a list: `[gridloom_field(u), gridloom_field(v)]`.
  !> The array must be a pointer or a target, and the components are not for users.
  type, bind(c) :: gridloom_field
    type(c_ptr) :: address = c_null_ptr
    integer(c_int64_t) :: count = 0, element_bytes = 0
    integer(c_int) :: category = 0, rank = 0
    integer(c_int64_t) :: shape(max_rank) = 0, strides(max_rank) = 0
  end type

  interface gridloom_field
    module procedure field_of_variable
  end interface

  !> What a plan expects on one side.
  type, bind(c) :: outline
    type(layout_info) :: layout
    integer(c_int64_t) :: element_bytes = 0
    integer(c_int) :: category = 0
  end type

  abstract interface
    !> The C functions that take an input and an output for each field.
    integer(c_int) function c_field_call(plan, fields, in, in_count, out, out_count, stream) bind(c)
      import
      type(c_ptr), value :: plan, stream
      integer(c_int), value :: fields
      type(c_ptr), intent(in) :: in(*), out(*)
      integer(c_int64_t), value :: in_count, out_count
    end function
  end interface
  public :: c_field_call

  interface
    subroutine c_describe(data, rank, field) bind(c, name='gridloom_fortran_describe')
      import
      type(*), target :: data(..)
      integer(c_int), value :: rank
      type(gridloom_field), intent(inout) :: field
    end subroutine
    subroutine c_require_fit(name, field, wanted, is_both) &
      bind(c, name='gridloom_fortran_require_fit')
      import
      character(kind=c_char), intent(in) :: name(*)
      type(gridloom_field), intent(in) :: field
      type(outline), intent(in) :: wanted
      integer(c_int), value :: is_both
    end subroutine
  end interface

contains

  !> For use within one call, since `data` may be the compiler's temporary.
  type(gridloom_field) function field_of(data) result(field)
    type(*), target :: data(..)
    call c_describe(data, int(rank(data), c_int), field)
  end function

  !> For use after the call has returned, so no temporary may arrive here or at whatever calls this.
  !> With `intent(inout)` an expression does not compile. For `cells%density`, gfortran gives
  !> `type(*)` a copy, but `class(*)` the array itself, described with the size of a whole cell.
  type(gridloom_field) function field_of_variable(data) result(field)
    class(*), target, intent(inout) :: data(..)
    field = field_of(data)
    if (field%category == derived_category) field%element_bytes = storage_size(data)/8
  end function

  integer(c_int64_t) function element_bytes_of(mold)
    type(*) :: mold(..)
    type(gridloom_field) :: field
    field = field_of(mold)
    element_bytes_of = field%element_bytes
  end function

  !> The C API's name for the type of the elements, or 0 if it has none.
  integer(c_int) function type_of(field)
    type(gridloom_field), intent(in) :: field
    type_of = 0
    select case (field%category)
    case (integer_category)
      type_of = int(gridloom_int8 + trailz(field%element_bytes), c_int)
    case (real_category)
      type_of = int(merge(gridloom_float32, gridloom_float64, field%element_bytes == 4), c_int)
    case (complex_category)
      type_of = int(merge(gridloom_complex64, gridloom_complex128, field%element_bytes == 8), c_int)
    end select
  end function

  !> The same, but objects if it has none.
  integer(c_int) function number_type(name, field)
    character(*), intent(in) :: name
    type(gridloom_field), intent(in) :: field
    number_type = type_of(field)
    if (number_type /= 0) return
    call object(name//' must be integer, or real or complex in single or double precision')
  end function

  type(outline) function outline_of(layout, mold)
    type(gridloom_layout), intent(in) :: layout
    type(gridloom_field), intent(in) :: mold
    outline_of = outline(info_of(layout), mold%element_bytes, mold%category)
  end function

  !> Objects unless the library would see the same cells in `field` as Fortran does. `is_both` says
  !> that the one array is input and output.
  subroutine require_fit(name, field, wanted, is_both)
    character(*), intent(in) :: name
    type(gridloom_field), intent(in) :: field
    type(outline), intent(in) :: wanted
    logical, optional, intent(in) :: is_both
    call c_require_fit(name//c_null_char, field, wanted, flag(is_both))
  end subroutine

  !> Checks the inputs and outputs of a transpose or an FFT, and makes the call.
  integer(c_int) function run_on_fields(c_call, plan, in, from, out, to, stream) result(status)
    procedure(c_field_call) :: c_call
    type(c_ptr), intent(in) :: plan
    type(gridloom_field), intent(in) :: in(:), out(:)
    type(outline), intent(in) :: from, to
    integer(c_intptr_t), optional, intent(in) :: stream
    type(c_ptr) :: sources(size(in)), targets(size(out))
    logical :: is_both
    integer :: f
    if (size(in) /= size(out)) then
      call object('there are '//text(size(in))//' inputs, but '//text(size(out))//' outputs')
    end if
    do f = 1, min(size(in), size(out))
      sources(f) = in(f)%address
      targets(f) = out(f)%address
      is_both = c_associated(sources(f), targets(f)) .and. all(in(f)%shape == out(f)%shape)
      call require_fit('the input', in(f), from, is_both)
      call require_fit('the output', out(f), to, is_both)
    end do
    status = c_call(plan, size(in, kind=c_int), sources, minval(in%count), targets, &
                    minval(out%count), c_stream(stream))
  end function
end module
