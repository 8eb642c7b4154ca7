! The module `gridloom_fft`: Fourier, cosine and sine transforms with NumPy's conventions.
include 'parts/fft_constants.f90'
include 'parts/fft_options.f90'
include 'parts/multipliers.f90'

module gridloom_fft
  use, intrinsic :: iso_c_binding
  use gridloom_constants_part
  use gridloom_checks_part
  use gridloom_contexts_part
  use gridloom_layouts_part
  use gridloom_fields_part
  use gridloom_fft_constants_part
  use gridloom_fft_options_part
  use gridloom_multipliers_part
  implicit none
  private
  public :: gridloom_fft_plan, gridloom_multiplier, gridloom_tuner_add_fft
  public :: gridloom_basis_fourier, gridloom_basis_dct1, gridloom_basis_dct2, gridloom_basis_dct3
  public :: gridloom_basis_dct4, gridloom_basis_dst1, gridloom_basis_dst2, gridloom_basis_dst3
  public :: gridloom_basis_dst4, gridloom_scaling_backward, gridloom_scaling_forward
  public :: gridloom_scaling_symmetric, gridloom_scaling_none, gridloom_scaling_orthonormal
  public :: gridloom_strategy_auto, gridloom_strategy_fused, gridloom_strategy_staged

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

  include 'parts/convolutions.inc'
  include 'parts/wavenumbers.inc'

  subroutine destroy(self)
    class(gridloom_fft_plan), intent(inout) :: self
    call self%spectrum%destroy()
    call c_destroy(self%handle)
    self%handle = c_null_ptr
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
