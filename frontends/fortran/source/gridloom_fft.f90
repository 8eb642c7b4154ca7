! The module `gridloom_fft`: Fourier, cosine and sine transforms with NumPy's conventions.
include 'parts/multipliers.f90'

module gridloom_fft
  use, intrinsic :: iso_c_binding
  use gridloom_constants_part
  use gridloom_checks_part
  use gridloom_contexts_part
  use gridloom_layouts_part
  use gridloom_fields_part
  use gridloom_tuners_part
  use gridloom_multipliers_part
  implicit none
  private
  public :: gridloom_fft_plan, gridloom_multiplier, gridloom_tuner_add_fft

  integer, parameter, public :: gridloom_basis_fourier = 0, &
                                gridloom_basis_dct1 = 1, gridloom_basis_dct2 = 2, &
                                gridloom_basis_dct3 = 3, gridloom_basis_dct4 = 4, &
                                gridloom_basis_dst1 = 5, gridloom_basis_dst2 = 6, &
                                gridloom_basis_dst3 = 7, gridloom_basis_dst4 = 8
  integer, parameter, public :: gridloom_scaling_backward = 0, gridloom_scaling_forward = 1, &
                                gridloom_scaling_symmetric = 2, gridloom_scaling_none = 3, &
                                gridloom_scaling_orthonormal = 4
  integer, parameter, public :: gridloom_strategy_auto = 0, gridloom_strategy_fused = 1, &
                                gridloom_strategy_staged = 2

  !> Components are for reading.
  type :: gridloom_fft_plan
    type(c_ptr) :: handle = c_null_ptr
    !> Where `forward` leaves the modes. It is destroyed with the plan.
    type(gridloom_layout) :: spectrum
    !> The axis that is halved to n / 2 + 1 modes, or 0.
    integer :: real_axis = 0
    type(outline), private :: field, modes
  contains
    procedure :: create, forward, backward, forward_fields, backward_fields, wavenumbers, destroy
    procedure :: start_forward, start_backward, start_forward_fields, start_backward_fields, finish
    procedure :: convolve, convolve_array, convolve_several, plan_convolve, weights
  end type

  type, bind(c) :: fft_options
    integer(c_size_t) :: size
    type(c_ptr) :: workspace = c_null_ptr, spectrum = c_null_ptr, storage = c_null_ptr
    integer(c_int), dimension(gridloom_max_axes) :: skip, bases
    integer(c_int) :: has_real_axis = 0, real_axis = 0, has_whole_axis = 0, whole_axis = 0
    integer(c_int) :: untransposed = 0, scaling = 0, overwrite_input = 0, reproducible = 0
    integer(c_int) :: strategy = 0, fields = 0
    integer(c_int64_t) :: modes(gridloom_max_axes)
  end type

  type, bind(c) :: wavenumber_options
    integer(c_size_t) :: size
    real(c_double) :: length
    integer(c_int) :: zero_nyquist, unused
  end type

  type, bind(c) :: fft_info
    integer(c_size_t) :: size
    integer(c_int) :: real_axis, exchanges, fused_exchanges, unused
    integer(c_int64_t) :: sent_bytes, workspace_bytes, staging_bytes
    type(c_ptr) :: description
  end type

  procedure(c_field_call), bind(c, name='gridloom_fft_forward_fields') :: c_forward
  procedure(c_field_call), bind(c, name='gridloom_fft_backward_fields') :: c_backward
  procedure(c_field_call), bind(c, name='gridloom_fft_start_forward_fields') :: c_start_forward
  procedure(c_field_call), bind(c, name='gridloom_fft_start_backward_fields') :: c_start_backward

  interface
    integer(c_int) function c_create(context, field, field_type, mode_type, options, fft) &
      bind(c, name='gridloom_fft_create')
      import
      type(c_ptr), value :: context, field
      integer(c_int), value :: field_type, mode_type
      type(fft_options), intent(in) :: options
      type(c_ptr), intent(inout) :: fft
    end function
    integer(c_int) function c_spectrum(fft, spectrum) bind(c, name='gridloom_fft_spectrum')
      import
      type(c_ptr), value :: fft
      type(c_ptr), intent(inout) :: spectrum
    end function
    integer(c_int) function c_get_info(fft, info) bind(c, name='gridloom_fft_get_info')
      import
      type(c_ptr), value :: fft
      type(fft_info), intent(inout) :: info
    end function
    integer(c_int) function c_get_wavenumbers(fft, axis, options, k, count) &
      bind(c, name='gridloom_fft_get_wavenumbers_with')
      import
      type(c_ptr), value :: fft
      integer(c_int), value :: axis
      type(wavenumber_options), intent(in) :: options
      real(c_double), intent(out) :: k(*)
      integer(c_int64_t), value :: count
    end function
    integer(c_int) function c_get_weights(fft, axis, w, count) &
      bind(c, name='gridloom_fft_get_weights')
      import
      type(c_ptr), value :: fft
      integer(c_int), value :: axis
      real(c_double), intent(out) :: w(*)
      integer(c_int64_t), value :: count
    end function
    integer(c_int) function c_convolve_array(fft, field, field_count, type, values, value_count, &
                                             out, out_count, stream) &
      bind(c, name='gridloom_fft_convolve_array')
      import
      type(c_ptr), value :: fft, field, values, out, stream
      integer(c_int), value :: type
      integer(c_int64_t), value :: field_count, value_count, out_count
    end function
    integer(c_int) function c_convolve(fft, field, field_count, count, multipliers, out, &
                                       out_count, stream) &
      bind(c, name='gridloom_fft_convolve_several')
      import
      type(c_ptr), value :: fft, field, stream
      integer(c_int), value :: count
      type(c_ptr), intent(in) :: multipliers(*), out(*)
      integer(c_int64_t), value :: field_count, out_count
    end function
    integer(c_int) function c_plan_convolve(fft, count, multipliers) &
      bind(c, name='gridloom_fft_plan_convolve')
      import
      type(c_ptr), value :: fft
      integer(c_int), value :: count
      type(c_ptr), intent(in) :: multipliers(*)
    end function
    integer(c_int) function c_finish(fft) bind(c, name='gridloom_fft_finish')
      import
      type(c_ptr), value :: fft
    end function
    integer(c_int) function c_finish_in(fft, stream) bind(c, name='gridloom_fft_finish_in')
      import
      type(c_ptr), value :: fft, stream
    end function
    subroutine c_destroy(fft) bind(c, name='gridloom_fft_destroy')
      import
      type(c_ptr), value :: fft
    end subroutine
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

  !> Collective. `mold` is a real or complex scalar of the field's kind. The modes are complex,
  !> unless a real field has only cosines and sines. `order`, `halo` and `padding` are theirs.
  !> `modes` has the extents of a coarser grid, whose spectrum the FFT then has.
  subroutine create(self, context, field, mold, axes, bases, real_axis, scaling, transposed, &
                    whole_axis, spectrum, order, halo, padding, overwrite_input, reproducible, &
                    strategy, workspace, fields, stat, errmsg, modes)
    class(gridloom_fft_plan), intent(out) :: self
    type(gridloom_context), intent(in) :: context
    type(gridloom_layout), intent(in) :: field
    class(*), intent(in) :: mold
    integer, optional, intent(in) :: axes(:), bases(:), real_axis, scaling, whole_axis, strategy
    logical, optional, intent(in) :: transposed, overwrite_input, reproducible
    type(gridloom_layout), optional, intent(in) :: spectrum
    integer, optional, intent(in) :: order(:), halo(:), padding(:)
    type(gridloom_workspace), optional, intent(in) :: workspace
    integer, optional, intent(in) :: fields, modes(:)
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    type(layout_options), target :: storage
    type(fft_options) :: options
    type(fft_info) :: info
    integer(c_int) :: status, field_type, mode_type

    options = c_fft_options(field%axes, axes, bases, real_axis, transposed, whole_axis, fields, &
                            modes)
    storage = c_layout_options(field%axes, order, halo, padding)
    options%storage = c_loc(storage)
    options%workspace = c_workspace(workspace)
    options%scaling = or_default(scaling)
    options%overwrite_input = flag(overwrite_input)
    options%reproducible = flag(reproducible)
    options%strategy = or_default(strategy)
    if (present(spectrum)) then
      options%spectrum = spectrum%handle
      if (.not. c_associated(spectrum%handle)) call object('spectrum has not been created')
    end if
    call choose_types(mold, options, field%axes, field_type, mode_type)

    info%size = c_sizeof(info)
    status = c_create(context%handle, field%handle, field_type, mode_type, options, self%handle)
    if (status == gridloom_success) status = c_get_info(self%handle, info)
    if (status == gridloom_success) status = c_spectrum(self%handle, self%spectrum%handle)
    call complete_layout(self%spectrum, status, stat, errmsg)
    if (status /= gridloom_success) return
    self%real_axis = info%real_axis + 1
    self%field = outline_of(field, mold_of(field_type))
    self%modes = outline_of(self%spectrum, mold_of(mode_type))
  end subroutine

  !> In place, pass two views of one buffer.
  subroutine forward(self, field, modes, stream, stat, errmsg)
    class(gridloom_fft_plan), intent(in) :: self
    type(*), target :: field(..)
    type(*), target, intent(inout) :: modes(..)
    integer(c_intptr_t), optional, intent(in) :: stream
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    call self%forward_fields([field_of(field)], [field_of(modes)], stream, stat, errmsg)
  end subroutine

  subroutine backward(self, modes, field, stream, stat, errmsg)
    class(gridloom_fft_plan), intent(in) :: self
    type(*), target :: modes(..)
    type(*), target, intent(inout) :: field(..)
    integer(c_intptr_t), optional, intent(in) :: stream
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    call self%backward_fields([field_of(modes)], [field_of(field)], stream, stat, errmsg)
  end subroutine

  subroutine forward_fields(self, fields, modes, stream, stat, errmsg)
    class(gridloom_fft_plan), intent(in) :: self
    type(gridloom_field), intent(in) :: fields(:), modes(:)
    integer(c_intptr_t), optional, intent(in) :: stream
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    call conclude(run_on_fields(c_forward, self%handle, fields, self%field, modes, self%modes, &
                                stream), stat, errmsg)
  end subroutine

  subroutine backward_fields(self, modes, fields, stream, stat, errmsg)
    class(gridloom_fft_plan), intent(in) :: self
    type(gridloom_field), intent(in) :: modes(:), fields(:)
    integer(c_intptr_t), optional, intent(in) :: stream
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    call conclude(run_on_fields(c_backward, self%handle, modes, self%modes, fields, self%field, &
                                stream), stat, errmsg)
  end subroutine

  !> These begin the same calls. The arrays must be pointers or targets, and stay in place until
  !> `finish`. They are declared as for `gridloom_field`, which keeps temporaries out.
  subroutine start_forward(self, field, modes, stream, stat, errmsg)
    class(gridloom_fft_plan), intent(in) :: self
    class(*), target, intent(inout) :: field(..), modes(..)
    integer(c_intptr_t), optional, intent(in) :: stream
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    call self%start_forward_fields([gridloom_field(field)], [gridloom_field(modes)], stream, &
                              stat, errmsg)
  end subroutine

  subroutine start_backward(self, modes, field, stream, stat, errmsg)
    class(gridloom_fft_plan), intent(in) :: self
    class(*), target, intent(inout) :: modes(..), field(..)
    integer(c_intptr_t), optional, intent(in) :: stream
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    call self%start_backward_fields([gridloom_field(modes)], [gridloom_field(field)], stream, &
                               stat, errmsg)
  end subroutine

  subroutine start_forward_fields(self, fields, modes, stream, stat, errmsg)
    class(gridloom_fft_plan), intent(in) :: self
    type(gridloom_field), intent(in) :: fields(:), modes(:)
    integer(c_intptr_t), optional, intent(in) :: stream
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    call conclude(run_on_fields(c_start_forward, self%handle, fields, self%field, modes, &
                                self%modes, stream), stat, errmsg)
  end subroutine

  subroutine start_backward_fields(self, modes, fields, stream, stat, errmsg)
    class(gridloom_fft_plan), intent(in) :: self
    type(gridloom_field), intent(in) :: modes(:), fields(:)
    integer(c_intptr_t), optional, intent(in) :: stream
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    call conclude(run_on_fields(c_start_backward, self%handle, modes, self%modes, fields, &
                                self%field, stream), stat, errmsg)
  end subroutine

  !> Completes the call that was started. On a GPU, later work in `stream` waits for it, and the
  !> default is the stream that it was started in.
  subroutine finish(self, stream, stat, errmsg)
    class(gridloom_fft_plan), intent(in) :: self
    integer(c_intptr_t), optional, intent(in) :: stream
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    if (present(stream)) then
      call conclude(c_finish_in(self%handle, c_stream(stream)), stat, errmsg)
    else
      call conclude(c_finish(self%handle), stat, errmsg)
    end if
  end subroutine

  !> `forward`, a product and `backward` in one, without a spectrum in memory. `result` has the
  !> field's layout, and may be the field.
  subroutine convolve(self, field, multiplier, result, stream, stat, errmsg)
    class(gridloom_fft_plan), intent(in) :: self
    type(*), target :: field(..)
    type(gridloom_multiplier), intent(in) :: multiplier
    type(*), target, intent(inout) :: result(..)
    integer(c_intptr_t), optional, intent(in) :: stream
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    call self%convolve_several(field, [multiplier], [field_of(result)], stream, stat, errmsg)
  end subroutine

  !> With a real or complex array in the spectrum.
  subroutine convolve_array(self, field, values, result, stream, stat, errmsg)
    class(gridloom_fft_plan), intent(in) :: self
    type(*), target :: field(..), values(..)
    type(*), target, intent(inout) :: result(..)
    integer(c_intptr_t), optional, intent(in) :: stream
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    type(gridloom_field) :: in, by, out
    in = field_of(field)
    by = field_of(values)
    out = field_of(result)
    call require_fit('the input', in, self%field)
    call require_fit('values', by, outline_of(self%spectrum, by))
    call require_fit('the output', out, self%field)
    call conclude(c_convolve_array(self%handle, in%address, in%count, floating_type('values', by), &
                                   by%address, by%count, out%address, out%count, &
                                   c_stream(stream)), stat, errmsg)
  end subroutine

  !> Several multipliers share one forward transform. None of their results may be the field.
  subroutine convolve_several(self, field, multipliers, results, stream, stat, errmsg)
    class(gridloom_fft_plan), intent(in) :: self
    type(*), target :: field(..)
    type(gridloom_multiplier), intent(in) :: multipliers(:)
    type(gridloom_field), intent(in) :: results(:)
    integer(c_intptr_t), optional, intent(in) :: stream
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    type(gridloom_field) :: in
    type(c_ptr) :: handles(size(multipliers)), addresses(size(results))
    integer :: f
    if (size(multipliers) /= size(results)) then
      call object('there are '//text(size(multipliers))//' multipliers, but '// &
                  text(size(results))//' results')
    end if
    in = field_of(field)
    call require_fit('the input', in, self%field)
    do f = 1, size(results)
      call require_fit('the output', results(f), self%field)
    end do
    handles = multipliers%handle
    addresses = results%address
    call conclude(c_convolve(self%handle, in%address, in%count, size(handles, kind=c_int), &
                             handles, addresses, minval(results%count), c_stream(stream)), &
                  stat, errmsg)
  end subroutine

  !> Collective. Plans now what the first convolution with such multipliers would.
  subroutine plan_convolve(self, multipliers, stat, errmsg)
    class(gridloom_fft_plan), intent(in) :: self
    type(gridloom_multiplier), intent(in) :: multipliers(:)
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    type(c_ptr) :: handles(size(multipliers))
    handles = multipliers%handle
    call conclude(c_plan_convolve(self%handle, size(handles, kind=c_int), handles), stat, errmsg)
  end subroutine

  !> For each mode that this rank owns along `axis`, its periods in the domain: 0, 1, ..., -2, -1.
  !> With the domain's `length`, they are radians per unit length. `k` gets the modes' bounds.
  subroutine wavenumbers(self, axis, k, stat, errmsg, length, zero_nyquist)
    class(gridloom_fft_plan), intent(in) :: self
    integer, intent(in) :: axis
    real(c_double), allocatable, intent(out) :: k(:)
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    real(c_double), optional, intent(in) :: length
    logical, optional, intent(in) :: zero_nyquist
    type(wavenumber_options) :: options
    options = wavenumber_options(c_sizeof(options), 0, flag(zero_nyquist), 0)
    if (present(length)) then
      options%length = length
      if (.not. length > 0) call object('length must be above 0')
    end if
    call allocate_along(self%spectrum, axis, k)
    call conclude(c_get_wavenumbers(self%handle, c_axis('axis', axis, self%spectrum%axes), &
                                    options, k, size(k, kind=c_int64_t)), stat, errmsg)
  end subroutine

  !> What each of those modes counts for in a sum of squares.
  subroutine weights(self, axis, w, stat, errmsg)
    class(gridloom_fft_plan), intent(in) :: self
    integer, intent(in) :: axis
    real(c_double), allocatable, intent(out) :: w(:)
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    call allocate_along(self%spectrum, axis, w)
    call conclude(c_get_weights(self%handle, c_axis('axis', axis, self%spectrum%axes), w, &
                                size(w, kind=c_int64_t)), stat, errmsg)
  end subroutine

  subroutine allocate_along(spectrum, axis, line)
    type(gridloom_layout), intent(in) :: spectrum
    integer, intent(in) :: axis
    real(c_double), allocatable, intent(out) :: line(:)
    if (axis >= 1 .and. axis <= spectrum%axes) then
      allocate (line(spectrum%lo(axis):spectrum%hi(axis)))
    else
      allocate (line(0))
    end if
  end subroutine

  subroutine destroy(self)
    class(gridloom_fft_plan), intent(inout) :: self
    call self%spectrum%destroy()
    call c_destroy(self%handle)
    self%handle = c_null_ptr
  end subroutine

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

  type(gridloom_field) function mold_of(type)
    integer(c_int), intent(in) :: type
    select case (type)
    case (gridloom_float32)
      mold_of = field_of(0.0_c_float)
    case (gridloom_float64)
      mold_of = field_of(0.0_c_double)
    case (gridloom_complex64)
      mold_of = field_of(cmplx(0, kind=c_float_complex))
    case default
      mold_of = field_of(cmplx(0, kind=c_double_complex))
    end select
  end function
end module
