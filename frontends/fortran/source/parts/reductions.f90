module gridloom_reductions_part
  use, intrinsic :: iso_c_binding
  use gridloom_constants_part
  use gridloom_checks_part
  use gridloom_contexts_part
  use gridloom_layouts_part
  use gridloom_fields_part
  implicit none
  private
  public :: gridloom_reduce

  !> The sum, the least or the greatest of a field's owned cells, over some or all axes. The result
  !> has the same bits for any ranks, layout and kind of memory. Components are for reading.
  type :: gridloom_reduce
    type(c_ptr) :: handle = c_null_ptr
    !> One cell along the reduced axes, and this rank's range of the others. Ranks share its cells,
    !> so it is for making arrays, and not for plans. It is destroyed with the reduction.
    type(gridloom_layout) :: result
    type(outline), private :: from, to
  contains
    procedure :: create, run, destroy
    procedure :: value => fetch
  end type

  type, bind(c) :: reduce_options
    integer(c_size_t) :: size
    integer(c_int) :: skip(gridloom_max_axes), unused
  end type

  interface
    integer(c_int) function c_create(context, layout, type, op, options, plan) &
      bind(c, name='gridloom_reduce_create')
      import
      type(c_ptr), value :: context, layout
      integer(c_int), value :: type, op
      type(reduce_options), intent(in) :: options
      type(c_ptr), intent(inout) :: plan
    end function
    integer(c_int) function c_result(plan, layout) bind(c, name='gridloom_reduce_result')
      import
      type(c_ptr), value :: plan
      type(c_ptr), intent(inout) :: layout
    end function
    integer(c_int) function c_run(plan, in, in_count, out, out_count, stream) &
      bind(c, name='gridloom_reduce_run')
      import
      type(c_ptr), value :: plan, in, out, stream
      integer(c_int64_t), value :: in_count, out_count
    end function
    integer(c_int) function c_value(plan, in, in_count, out, stream) &
      bind(c, name='gridloom_reduce_value')
      import
      type(c_ptr), value :: plan, in, out, stream
      integer(c_int64_t), value :: in_count
    end function
    subroutine c_destroy(plan) bind(c, name='gridloom_reduce_destroy')
      import
      type(c_ptr), value :: plan
    end subroutine
  end interface

contains

  !> Collective. `axes` lists those to reduce over, and the default is all of them.
  subroutine create(self, context, layout, mold, op, axes, stat, errmsg)
    class(gridloom_reduce), intent(out) :: self
    type(gridloom_context), intent(in) :: context
    type(gridloom_layout), intent(in) :: layout
    type(*), intent(in) :: mold(..)
    integer, intent(in) :: op
    integer, optional, intent(in) :: axes(:)
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    type(reduce_options) :: options
    integer(c_int) :: status
    options = reduce_options(c_sizeof(options), skipped_axes('axes', axes, layout%axes), 0)
    status = c_create(context%handle, layout%handle, number_type('mold', field_of(mold)), &
                      int(op, c_int), options, self%handle)
    if (status == gridloom_success) status = c_result(self%handle, self%result%handle)
    call complete_layout(self%result, status, stat, errmsg)
    self%from = outline_of(layout, field_of(mold))
    self%to = outline_of(self%result, field_of(mold))
  end subroutine

  !> `out` is memory of the context's kind.
  subroutine run(self, in, out, stream, stat, errmsg)
    class(gridloom_reduce), intent(in) :: self
    type(*), target :: in(..)
    type(*), target, intent(inout) :: out(..)
    integer(c_intptr_t), optional, intent(in) :: stream
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    type(gridloom_field) :: cells, results
    cells = field_of(in)
    results = field_of(out)
    call require_fit('the input', cells, self%from)
    call require_fit('the output', results, self%to)
    call conclude(c_run(self%handle, cells%address, cells%count, results%address, results%count, &
                        c_stream(stream)), stat, errmsg)
  end subroutine

  !> For a reduction over all axes. Waits for `stream`. `out` is a scalar on the host.
  subroutine fetch(self, in, out, stream, stat, errmsg)
    class(gridloom_reduce), intent(in) :: self
    type(*), target :: in(..)
    type(*), target, intent(inout) :: out(..)
    integer(c_intptr_t), optional, intent(in) :: stream
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    type(gridloom_field) :: cells, scalar
    cells = field_of(in)
    scalar = field_of(out)
    if (rank(out) /= 0) call object('the value must be a scalar')
    call require_fit('the input', cells, self%from)
    call require_fit('the value', scalar, self%to)
    call conclude(c_value(self%handle, cells%address, cells%count, scalar%address, &
                          c_stream(stream)), stat, errmsg)
  end subroutine

  subroutine destroy(self)
    class(gridloom_reduce), intent(inout) :: self
    call self%result%destroy()
    call c_destroy(self%handle)
    self%handle = c_null_ptr
  end subroutine
end module
