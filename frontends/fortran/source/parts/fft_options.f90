! An FFT's options, for plans and for the tuner. This is a part of gridloom_fft.f90.
module gridloom_fft_options_part
  use, intrinsic :: iso_c_binding
  use gridloom_constants_part
  use gridloom_checks_part
  use gridloom_layouts_part
  use gridloom_tuners_part
  use gridloom_fft_constants_part
  implicit none
  private
  public :: fft_options, c_fft_options, choose_types, gridloom_tuner_add_fft

  type, bind(c) :: fft_options
    integer(c_size_t) :: size
    type(c_ptr) :: workspace = c_null_ptr, spectrum = c_null_ptr, storage = c_null_ptr
    integer(c_int), dimension(gridloom_max_axes) :: skip, bases
    integer(c_int) :: has_real_axis = 0, real_axis = 0, has_whole_axis = 0, whole_axis = 0
    integer(c_int) :: untransposed = 0, scaling = 0, overwrite_input = 0, reproducible = 0
    integer(c_int) :: strategy = 0, fields = 0
    integer(c_int64_t) :: modes(gridloom_max_axes)
  end type

  interface
    integer(c_int) function c_add_fft(tuner, axis, storage, field_type, mode_type, options, work) &
      bind(c, name='gridloom_tuner_add_fft')
      import
      type(c_ptr), value :: tuner
      integer(c_int), value :: axis, field_type, mode_type
      type(layout_options), intent(in) :: storage
      type(fft_options), intent(in) :: options
      type(work_options), intent(in) :: work
    end function
  end interface

contains

  !> An FFT of a field on the pencils along `axis`, forward and back. `order` and `halo` are the
  !> field's.
  subroutine gridloom_tuner_add_fft(tuner, axis, mold, order, halo, axes, bases, real_axis, &
                                    transposed, whole_axis, in_place, own_memory, weight, fields, &
                                    stat, errmsg, modes)
    type(gridloom_tuner), intent(inout) :: tuner
    integer, intent(in) :: axis
    class(*), intent(in) :: mold
    integer, optional, intent(in) :: order(:), halo(:), axes(:), bases(:), real_axis, whole_axis
    logical, optional, intent(in) :: transposed, in_place, own_memory
    real(c_double), optional, intent(in) :: weight
    integer, optional, intent(in) :: fields, modes(:)
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    type(fft_options) :: options
    integer(c_int) :: field_type, mode_type
    options = c_fft_options(tuner%axes, axes, bases, real_axis, transposed, whole_axis, fields, &
                            modes)
    call choose_types(mold, options, tuner%axes, field_type, mode_type)
    call conclude(c_add_fft(tuner%handle, c_axis('axis', axis, tuner%axes), &
                            c_layout_options(tuner%axes, order, halo), field_type, mode_type, &
                            options, c_work_options(weight, own_memory, in_place)), stat, errmsg)
  end subroutine

  type(fft_options) function c_fft_options(all_axes, axes, bases, real_axis, transposed, &
                                           whole_axis, fields, modes) result(options)
    integer, intent(in) :: all_axes
    integer, optional, intent(in) :: axes(:), bases(:), real_axis, whole_axis, fields, modes(:)
    logical, optional, intent(in) :: transposed
    options%size = c_sizeof(options)
    options%fields = or_default(fields)
    options%skip = skipped_axes('axes', axes, all_axes)
    options%bases = int(per_axis('bases', bases, all_axes), c_int)
    options%modes = per_axis('modes', modes, all_axes)
    if (present(modes)) then
      if (any(modes < 1)) call object('modes = '//text(modes)//' must all be at least 1')
    end if
    options%has_real_axis = flag(present(real_axis))
    options%has_whole_axis = flag(present(whole_axis))
    if (present(real_axis)) options%real_axis = c_axis('real_axis', real_axis, all_axes)
    if (present(whole_axis)) options%whole_axis = c_axis('whole_axis', whole_axis, all_axes)
    if (present(transposed)) options%untransposed = flag(.not. transposed)
  end function

  subroutine choose_types(mold, options, axes, field_type, mode_type)
    class(*), intent(in) :: mold
    type(fft_options), intent(in) :: options
    integer, intent(in) :: axes
    integer(c_int), intent(out) :: field_type, mode_type
    integer :: n
    select type (mold)
    type is (real(c_float))
      field_type = gridloom_float32
    type is (real(c_double))
      field_type = gridloom_float64
    type is (complex(c_float_complex))
      field_type = gridloom_complex64
    type is (complex(c_double_complex))
      field_type = gridloom_complex128
    class default
      field_type = 0
      call object('mold must be real or complex, in single or double precision')
    end select

    mode_type = field_type
    n = min(axes, gridloom_max_axes)
    if (.not. any(options%skip(:n) == 0 .and. options%bases(:n) == gridloom_basis_fourier)) return
    if (field_type == gridloom_float32) mode_type = gridloom_complex64
    if (field_type == gridloom_float64) mode_type = gridloom_complex128
  end subroutine
end module
