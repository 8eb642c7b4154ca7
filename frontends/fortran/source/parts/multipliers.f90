! What a convolution multiplies the modes by. This is a part of gridloom_fft.f90.
module gridloom_multipliers_part
  use, intrinsic :: iso_c_binding
  use gridloom_constants_part
  use gridloom_checks_part
  use gridloom_layouts_part
  use gridloom_fields_part
  implicit none
  private
  public :: gridloom_multiplier, floating_type

  !> Its values, times the product of its factors, over the sum of its divisor terms. It is 0 where
  !> that sum is 0. Any part may be left out, and setting one again replaces it. None of its calls
  !> is collective.
  type :: gridloom_multiplier
    type(c_ptr) :: handle = c_null_ptr
    type(layout_info), private :: spectrum
  contains
    procedure :: create, set_values, set_factors, set_divisor_terms, set_tridiagonal, destroy
  end type

  abstract interface
    integer(c_int) function c_axis_call(multiplier, axis, type, numbers, count) bind(c)
      import
      type(c_ptr), value :: multiplier, numbers
      integer(c_int), value :: axis, type
      integer(c_int64_t), value :: count
    end function
  end interface

  procedure(c_axis_call), bind(c, name='gridloom_multiplier_set_factors') :: c_set_factors
  procedure(c_axis_call), bind(c, name='gridloom_multiplier_set_divisor_terms') :: c_set_terms

  interface
    integer(c_int) function c_create(multiplier) bind(c, name='gridloom_multiplier_create')
      import
      type(c_ptr), intent(inout) :: multiplier
    end function
    integer(c_int) function c_set_values(multiplier, type, values, count) &
      bind(c, name='gridloom_multiplier_set_values')
      import
      type(c_ptr), value :: multiplier, values
      integer(c_int), value :: type
      integer(c_int64_t), value :: count
    end function
    integer(c_int) function c_set_tridiagonal(multiplier, axis, type, below, centre, above, count) &
      bind(c, name='gridloom_multiplier_set_tridiagonal')
      import
      type(c_ptr), value :: multiplier, below, centre, above
      integer(c_int), value :: axis, type
      integer(c_int64_t), value :: count
    end function
    subroutine c_destroy(multiplier) bind(c, name='gridloom_multiplier_destroy')
      import
      type(c_ptr), value :: multiplier
    end subroutine
  end interface

contains

  !> Makes a multiplier of 1, for the `spectrum` of an FFT.
  subroutine create(self, spectrum, stat, errmsg)
    class(gridloom_multiplier), intent(out) :: self
    type(gridloom_layout), intent(in) :: spectrum
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    if (.not. c_associated(spectrum%handle)) call object('spectrum has not been created')
    self%spectrum = info_of(spectrum)
    call conclude(c_create(self%handle), stat, errmsg)
  end subroutine

  !> A real or complex array in the spectrum, of the FFT's precision and kind of memory. It is not
  !> copied, so it is declared as for `gridloom_field`.
  subroutine set_values(self, values, stat, errmsg)
    class(gridloom_multiplier), intent(in) :: self
    class(*), target, intent(inout) :: values(..)
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    type(gridloom_field) :: field
    field = gridloom_field(values)
    call require_fit('values', field, outline(self%spectrum, field%element_bytes, field%category))
    call conclude(c_set_values(self%handle, floating_type('values', field), field%address, &
                               field%count), stat, errmsg)
  end subroutine

  !> These copy, from the host, a real or complex number for each of this rank's modes along `axis`,
  !> or for all of them.
  subroutine set_factors(self, axis, numbers, stat, errmsg)
    class(gridloom_multiplier), intent(in) :: self
    integer, intent(in) :: axis
    type(*), target, contiguous, intent(in) :: numbers(:)
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    call conclude(set_along(c_set_factors, self, axis, field_of(numbers)), stat, errmsg)
  end subroutine

  subroutine set_divisor_terms(self, axis, numbers, stat, errmsg)
    class(gridloom_multiplier), intent(in) :: self
    integer, intent(in) :: axis
    type(*), target, contiguous, intent(in) :: numbers(:)
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    call conclude(set_along(c_set_terms, self, axis, field_of(numbers)), stat, errmsg)
  end subroutine

  !> In place of dividing, solves with this real matrix plus the sum on its diagonal. `axis` is not
  !> transformed, and the diagonals have its extent. The first of `below` and the last of `above`
  !> are ignored.
  subroutine set_tridiagonal(self, axis, below, centre, above, stat, errmsg)
    class(gridloom_multiplier), intent(in) :: self
    integer, intent(in) :: axis
    type(*), target, contiguous, intent(in) :: below(:), centre(:), above(:)
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    type(gridloom_field) :: rows(3)
    integer :: d
    rows = [field_of(below), field_of(centre), field_of(above)]
    do d = 1, 3
      call require_line('a diagonal', rows(d))
      if (type_of(rows(d)) == type_of(rows(1)) .and. rows(d)%count == rows(1)%count) cycle
      call object('below, centre and above must have one size, type and kind')
    end do
    call conclude(c_set_tridiagonal(self%handle, c_axis('axis', axis, int(self%spectrum%axes)), &
                                    floating_type('a diagonal', rows(1)), rows(1)%address, &
                                    rows(2)%address, rows(3)%address, rows(1)%count), stat, errmsg)
  end subroutine

  subroutine destroy(self)
    class(gridloom_multiplier), intent(inout) :: self
    call c_destroy(self%handle)
    self%handle = c_null_ptr
  end subroutine

  integer(c_int) function set_along(c_call, multiplier, axis, numbers) result(status)
    procedure(c_axis_call) :: c_call
    class(gridloom_multiplier), intent(in) :: multiplier
    integer, intent(in) :: axis
    type(gridloom_field), intent(in) :: numbers
    call require_line('numbers', numbers)
    status = c_call(multiplier%handle, c_axis('axis', axis, int(multiplier%spectrum%axes)), &
                    floating_type('numbers', numbers), numbers%address, numbers%count)
  end function

  !> Objects if the compiler has not made it contiguous, as gfortran does not for some pointers.
  subroutine require_line(name, numbers)
    character(*), intent(in) :: name
    type(gridloom_field), intent(in) :: numbers
    call require_fit(name, numbers, outline(layout_info(), numbers%element_bytes, numbers%category))
  end subroutine

  integer(c_int) function floating_type(name, field)
    character(*), intent(in) :: name
    type(gridloom_field), intent(in) :: field
    floating_type = type_of(field)
    if (floating_type >= gridloom_float32) return
    call object(name//' must be real or complex, in single or double precision')
  end function
end module
