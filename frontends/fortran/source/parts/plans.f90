! Plans, and transposes among them. `mold` is any variable or constant of the elements' type. Data
! given to `start` must be a pointer or a target, and stay in place until `finish`. It is declared
! as for `gridloom_field`, which keeps temporaries out.
module gridloom_plans_part
  use, intrinsic :: iso_c_binding
  use gridloom_constants_part
  use gridloom_checks_part
  use gridloom_contexts_part
  use gridloom_layouts_part
  use gridloom_fields_part
  implicit none
  private
  public :: gridloom_plan, gridloom_transpose

  type, abstract :: gridloom_plan
    type(c_ptr) :: handle = c_null_ptr
  contains
    procedure :: finish, describe, destroy
  end type

  !> Moves an array from one layout to any other, and writes owned cells only.
  type, extends(gridloom_plan) :: gridloom_transpose
    type(outline), private :: from, to
  contains
    procedure :: create => create_transpose
    procedure :: run => run_transpose
    procedure :: run_fields => run_transposes
    procedure :: start => start_transpose
    procedure :: start_fields => start_transposes
  end type

  type, bind(c) :: transpose_options
    integer(c_size_t) :: size
    type(c_ptr) :: workspace
    integer(c_int) :: symmetric_only, fields
  end type

  type, bind(c) :: plan_info
    integer(c_size_t) :: size
    integer(c_int) :: direct_peers, network_peers, fields_per_round, unused
    integer(c_int64_t) :: sent_bytes, workspace_bytes, staging_bytes
    type(c_ptr) :: description
  end type

  procedure(c_field_call), bind(c, name='gridloom_transpose_run_fields') :: c_run_transposes
  procedure(c_field_call), bind(c, name='gridloom_transpose_start_fields') :: c_start_transposes

  interface
    integer(c_int) function c_create_transpose(context, from, to, element_bytes, options, plan) &
      bind(c, name='gridloom_transpose_create')
      import
      type(c_ptr), value :: context, from, to
      integer(c_int64_t), value :: element_bytes
      type(transpose_options), intent(in) :: options
      type(c_ptr), intent(inout) :: plan
    end function
    integer(c_int) function c_finish(plan) bind(c, name='gridloom_plan_finish')
      import
      type(c_ptr), value :: plan
    end function
    integer(c_int) function c_finish_in(plan, stream) bind(c, name='gridloom_plan_finish_in')
      import
      type(c_ptr), value :: plan, stream
    end function
    integer(c_int) function c_get_info(plan, info) bind(c, name='gridloom_plan_get_info')
      import
      type(c_ptr), value :: plan
      type(plan_info), intent(inout) :: info
    end function
    subroutine c_destroy(plan) bind(c, name='gridloom_plan_destroy')
      import
      type(c_ptr), value :: plan
    end subroutine
  end interface

contains

  !> Completes the call that was started. On a GPU, later work in `stream` waits for it, and the
  !> default is the stream that it was started in.
  subroutine finish(self, stream, stat, errmsg)
    class(gridloom_plan), intent(in) :: self
    integer(c_intptr_t), optional, intent(in) :: stream
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    if (present(stream)) then
      call conclude(c_finish_in(self%handle, c_stream(stream)), stat, errmsg)
    else
      call conclude(c_finish(self%handle), stat, errmsg)
    end if
  end subroutine

  !> This rank's schedule, a line for each block, or nothing if the plan has not been created.
  function describe(self) result(lines)
    class(gridloom_plan), intent(in) :: self
    character(:), allocatable :: lines
    type(plan_info) :: info
    info%size = c_sizeof(info)
    lines = ''
    if (c_get_info(self%handle, info) == gridloom_success) lines = from_c_string(info%description)
  end function

  subroutine destroy(self)
    class(gridloom_plan), intent(inout) :: self
    call c_destroy(self%handle)
    self%handle = c_null_ptr
  end subroutine

  !> Collective.
  subroutine create_transpose(self, context, from, to, mold, fields, symmetric_only, workspace, &
                              stat, errmsg)
    class(gridloom_transpose), intent(out) :: self
    type(gridloom_context), intent(in) :: context
    type(gridloom_layout), intent(in) :: from, to
    type(*), intent(in) :: mold(..)
    integer, optional, intent(in) :: fields
    logical, optional, intent(in) :: symmetric_only
    type(gridloom_workspace), optional, intent(in) :: workspace
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    type(transpose_options) :: options
    options = transpose_options(c_sizeof(options), c_workspace(workspace), flag(symmetric_only), &
                                or_default(fields))
    self%from = outline_of(from, field_of(mold))
    self%to = outline_of(to, field_of(mold))
    call conclude(c_create_transpose(context%handle, from%handle, to%handle, &
                                     self%from%element_bytes, options, self%handle), stat, errmsg)
  end subroutine

  !> `in` and `out` may start at the same address, which needs room for the larger of the two.
  subroutine run_transpose(self, in, out, stream, stat, errmsg)
    class(gridloom_transpose), intent(in) :: self
    type(*), target :: in(..)
    type(*), target, intent(inout) :: out(..)
    integer(c_intptr_t), optional, intent(in) :: stream
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    call self%run_fields([field_of(in)], [field_of(out)], stream, stat, errmsg)
  end subroutine

  subroutine run_transposes(self, in, out, stream, stat, errmsg)
    class(gridloom_transpose), intent(in) :: self
    type(gridloom_field), intent(in) :: in(:), out(:)
    integer(c_intptr_t), optional, intent(in) :: stream
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    call conclude(run_on_fields(c_run_transposes, self%handle, in, self%from, out, self%to, &
                                stream), stat, errmsg)
  end subroutine

  subroutine start_transpose(self, in, out, stream, stat, errmsg)
    class(gridloom_transpose), intent(in) :: self
    class(*), target, intent(inout) :: in(..), out(..)
    integer(c_intptr_t), optional, intent(in) :: stream
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    call self%start_fields([gridloom_field(in)], [gridloom_field(out)], stream, stat, errmsg)
  end subroutine

  subroutine start_transposes(self, in, out, stream, stat, errmsg)
    class(gridloom_transpose), intent(in) :: self
    type(gridloom_field), intent(in) :: in(:), out(:)
    integer(c_intptr_t), optional, intent(in) :: stream
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    call conclude(run_on_fields(c_start_transposes, self%handle, in, self%from, out, self%to, &
                                stream), stat, errmsg)
  end subroutine
end module
