! Data arguments of any type and rank. Only their descriptors are read, so they may be on a GPU.
module gridloom_fields_part
  use, intrinsic :: iso_c_binding
  use gridloom_constants_part
  use gridloom_checks_part
  use gridloom_layouts_part
  implicit none
  private
  public :: gridloom_field, outline, outline_of, element_bytes_of, require_fit, run_on_fields

  !> The size of an array's elements, and its shape as far as a layout can have one.
  type :: outline
    integer(c_int64_t) :: element_bytes = 0
    integer :: dimensions = 0
    integer :: shape(gridloom_max_axes) = 0
  end type

  !> Refers to an array, so that a call can take a list: `[gridloom_field(u), gridloom_field(v)]`.
  !> The array must be a pointer or a target, and the components are not for users.
  type :: gridloom_field
    type(c_ptr) :: address = c_null_ptr
    integer(c_int64_t) :: count = 0
    logical :: is_dense = .true.
    type(outline) :: outline
  end type

  interface gridloom_field
    module procedure field_of
  end interface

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
    type(c_ptr) function address_of(data) bind(c, name='gridloom_fortran_address')
      import
      type(*), intent(in), target :: data(..)
    end function
    integer(c_int64_t) function element_bytes_of(data) &
      bind(c, name='gridloom_fortran_element_bytes')
      import
      type(*), intent(in) :: data(..)
    end function
  end interface

contains

  type(gridloom_field) function field_of(data) result(field)
    type(*), target :: data(..)
    integer :: d
    field%address = address_of(data)
    field%count = size(data, kind=c_int64_t)
    field%outline%element_bytes = element_bytes_of(data)
    if (field%count < 0) then
      ! An assumed-size array does not know its size, so it is taken on trust.
      field%count = huge(field%count)
      return
    end if
    if (field%count > 1) field%is_dense = is_contiguous(data)
    field%outline%dimensions = rank(data)
    do d = 1, min(rank(data), gridloom_max_axes)
      field%outline%shape(d) = size(data, d)
    end do
  end function

  type(outline) function outline_of(layout, element_bytes) result(it)
    type(gridloom_layout), intent(in) :: layout
    integer(c_int64_t), intent(in) :: element_bytes
    it%element_bytes = element_bytes
    if (layout%size == 0) return
    it%dimensions = layout%axes
    it%shape(:layout%axes) = layout%upper - layout%lower + 1
  end function

  !> Objects unless the library would see the same elements in `field` as Fortran does. An array
  !> with as many dimensions as the layout must have its shape, but for a longer last dimension.
  !> Any other array is just memory, and the C call checks its size.
  subroutine require_fit(name, field, wanted)
    character(*), intent(in) :: name
    type(gridloom_field), intent(in) :: field
    type(outline), intent(in) :: wanted
    associate (given => field%outline, n => wanted%dimensions)
      if (.not. field%is_dense) then
        call object(name//' is not contiguous')
      else if (given%element_bytes /= wanted%element_bytes) then
        call object(name//' has elements of '//text(given%element_bytes)//' bytes, not '// &
                    text(wanted%element_bytes))
      else if (given%dimensions == n .and. any(given%shape(:n - 1) /= wanted%shape(:n - 1))) then
        call object(name//' has shape '//text(given%shape(:n))//', but its layout has '// &
                    text(wanted%shape(:n)))
      end if
    end associate
  end subroutine

  !> Checks the inputs and outputs of a transpose or an FFT, and makes the call.
  integer(c_int) function run_on_fields(c_call, plan, in, from, out, to, stream) result(status)
    procedure(c_field_call) :: c_call
    type(c_ptr), intent(in) :: plan
    type(gridloom_field), intent(in) :: in(:), out(:)
    type(outline), intent(in) :: from, to
    integer(c_intptr_t), optional, intent(in) :: stream
    type(c_ptr) :: sources(size(in)), targets(size(out))
    integer :: f
    if (size(in) /= size(out)) then
      call object('there are '//text(size(in))//' inputs, but '//text(size(out))//' outputs')
    end if
    do f = 1, min(size(in), size(out))
      sources(f) = in(f)%address
      targets(f) = out(f)%address
      if (c_associated(sources(f), targets(f))) then
        ! In place, one array cannot have both shapes.
        call require_fit('the input', in(f), outline(from%element_bytes))
        call require_fit('the output', out(f), outline(to%element_bytes))
      else
        call require_fit('the input', in(f), from)
        call require_fit('the output', out(f), to)
      end if
    end do
    status = c_call(plan, size(in, kind=c_int), sources, minval(in%count), targets, &
                    minval(out%count), c_stream(stream))
  end function
end module
