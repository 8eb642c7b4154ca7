! The plans that fill ghosts, or add them to their cells. The rules at the top of plans.f90 hold.
!
! `periodic`, `sides`, `width` and `walls` go by global axis, and `axes` lists those to exchange
! along. `walls` has the rule for both ends, unless `high_walls` is given too.
module gridloom_halos_part
  use, intrinsic :: iso_c_binding
  use gridloom_constants_part
  use gridloom_checks_part
  use gridloom_contexts_part
  use gridloom_layouts_part
  use gridloom_fields_part
  use gridloom_plans_part
  implicit none
  private
  public :: gridloom_halo, gridloom_halo_sum, gridloom_mixed_halo
  public :: halo_options, c_halo_options, c_walls

  !> The calls of the plans that have one layout.
  type, abstract, extends(gridloom_plan) :: halo_calls
    type(outline), private :: outline
  contains
    procedure :: run => run_halo
    procedure :: run_fields => run_halos
    procedure :: start => start_halo
    procedure :: start_fields => start_halos
  end type

  !> Fills the ghost cells of a layout from the ranks that own them.
  type, extends(halo_calls) :: gridloom_halo
  contains
    procedure :: create => create_halo
  end type

  !> Adds each ghost that a `gridloom_halo` would fill to the cell that it would be filled from, and
  !> zeroes the ghost.
  type, extends(halo_calls) :: gridloom_halo_sum
  contains
    procedure :: create => create_sum
  end type

  !> Fills the ghosts of unlike fields, which share their messages.
  type, extends(gridloom_plan) :: gridloom_mixed_halo
    type(outline), allocatable, private :: outlines(:)
  contains
    procedure :: create => create_mixed
    procedure :: run_fields => run_mixed
    procedure :: start_fields => start_mixed
  end type

  type, bind(c) :: halo_options
    integer(c_size_t) :: size
    type(c_ptr) :: workspace = c_null_ptr
    integer(c_int) :: symmetric_only = 0, fields
    integer(c_int), dimension(gridloom_max_axes) :: periodic, skip, sides
    integer(c_int) :: faces_only, span_ghosts, unused = 0
    integer(c_int) :: width(gridloom_max_axes), walls(2, gridloom_max_axes) = 0, type = 0
  end type

  type, bind(c) :: halo_field
    integer(c_size_t) :: size
    type(c_ptr) :: layout
    integer(c_int64_t) :: element_bytes
    integer(c_int) :: type, unused, walls(2, gridloom_max_axes)
  end type

  abstract interface
    integer(c_int) function c_halo_call(plan, fields, data, count, stream) bind(c)
      import
      type(c_ptr), value :: plan, stream
      integer(c_int), value :: fields
      type(c_ptr), intent(in) :: data(*)
      integer(c_int64_t), value :: count
    end function
    integer(c_int) function c_mixed_call(plan, fields, data, counts, stream) bind(c)
      import
      type(c_ptr), value :: plan, stream
      integer(c_int), value :: fields
      type(c_ptr), intent(in) :: data(*)
      integer(c_int64_t), intent(in) :: counts(*)
    end function
  end interface

  procedure(c_halo_call), bind(c, name='gridloom_halo_run_fields') :: c_run_halos
  procedure(c_halo_call), bind(c, name='gridloom_halo_start_fields') :: c_start_halos
  procedure(c_mixed_call), bind(c, name='gridloom_mixed_halo_run') :: c_run_mixed
  procedure(c_mixed_call), bind(c, name='gridloom_mixed_halo_start') :: c_start_mixed

  interface
    integer(c_int) function c_create_halo(context, layout, element_bytes, options, plan) &
      bind(c, name='gridloom_halo_create')
      import
      type(c_ptr), value :: context, layout
      integer(c_int64_t), value :: element_bytes
      type(halo_options), intent(in) :: options
      type(c_ptr), intent(inout) :: plan
    end function
    integer(c_int) function c_create_sum(context, layout, type, options, plan) &
      bind(c, name='gridloom_halo_sum_create')
      import
      type(c_ptr), value :: context, layout
      integer(c_int), value :: type
      type(halo_options), intent(in) :: options
      type(c_ptr), intent(inout) :: plan
    end function
    integer(c_int) function c_create_mixed(context, fields, list, options, plan) &
      bind(c, name='gridloom_mixed_halo_create')
      import
      type(c_ptr), value :: context
      integer(c_int), value :: fields
      type(halo_field), intent(in) :: list(*)
      type(halo_options), intent(in) :: options
      type(c_ptr), intent(inout) :: plan
    end function
  end interface

contains

  !> Collective.
  subroutine create_halo(self, context, layout, mold, periodic, axes, sides, faces_only, &
                         span_ghosts, fields, symmetric_only, workspace, stat, errmsg, width, &
                         walls, high_walls)
    class(gridloom_halo), intent(out) :: self
    type(gridloom_context), intent(in) :: context
    type(gridloom_layout), intent(in) :: layout
    type(*), intent(in) :: mold(..)
    logical, optional, intent(in) :: periodic(:), faces_only, span_ghosts, symmetric_only
    integer, optional, intent(in) :: axes(:), sides(:), fields, width(:), walls(:), high_walls(:)
    type(gridloom_workspace), optional, intent(in) :: workspace
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    type(halo_options) :: options
    options = c_halo_options(layout%axes, periodic, axes, sides, faces_only, span_ghosts, fields, &
                             width)
    options%symmetric_only = flag(symmetric_only)
    options%workspace = c_workspace(workspace)
    options%walls = c_walls(layout%axes, walls, high_walls)
    if (any(options%walls /= 0)) options%type = type_of(field_of(mold))
    self%outline = outline_of(layout, field_of(mold))
    call conclude(c_create_halo(context%handle, layout%handle, self%outline%element_bytes, &
                                options, self%handle), stat, errmsg)
  end subroutine

  !> Collective.
  subroutine create_sum(self, context, layout, mold, periodic, axes, sides, faces_only, width, &
                        fields, workspace, stat, errmsg)
    class(gridloom_halo_sum), intent(out) :: self
    type(gridloom_context), intent(in) :: context
    type(gridloom_layout), intent(in) :: layout
    type(*), intent(in) :: mold(..)
    logical, optional, intent(in) :: periodic(:), faces_only
    integer, optional, intent(in) :: axes(:), sides(:), width(:), fields
    type(gridloom_workspace), optional, intent(in) :: workspace
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    type(halo_options) :: options
    options = c_halo_options(layout%axes, periodic, axes, sides, faces_only, fields=fields, &
                             width=width)
    options%workspace = c_workspace(workspace)
    self%outline = outline_of(layout, field_of(mold))
    call conclude(c_create_sum(context%handle, layout%handle, number_type('mold', field_of(mold)), &
                               options, self%handle), stat, errmsg)
  end subroutine

  subroutine run_halo(self, data, stream, stat, errmsg)
    class(halo_calls), intent(in) :: self
    type(*), target, intent(inout) :: data(..)
    integer(c_intptr_t), optional, intent(in) :: stream
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    call conclude(fill_ghosts(c_run_halos, self, [field_of(data)], stream), stat, errmsg)
  end subroutine

  subroutine run_halos(self, data, stream, stat, errmsg)
    class(halo_calls), intent(in) :: self
    type(gridloom_field), intent(in) :: data(:)
    integer(c_intptr_t), optional, intent(in) :: stream
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    call conclude(fill_ghosts(c_run_halos, self, data, stream), stat, errmsg)
  end subroutine

  subroutine start_halo(self, data, stream, stat, errmsg)
    class(halo_calls), intent(in) :: self
    class(*), target, intent(inout) :: data(..)
    integer(c_intptr_t), optional, intent(in) :: stream
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    call conclude(fill_ghosts(c_start_halos, self, [gridloom_field(data)], stream), stat, errmsg)
  end subroutine

  subroutine start_halos(self, data, stream, stat, errmsg)
    class(halo_calls), intent(in) :: self
    type(gridloom_field), intent(in) :: data(:)
    integer(c_intptr_t), optional, intent(in) :: stream
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    call conclude(fill_ghosts(c_start_halos, self, data, stream), stat, errmsg)
  end subroutine

  integer(c_int) function fill_ghosts(c_call, halo, data, stream) result(status)
    procedure(c_halo_call) :: c_call
    class(halo_calls), intent(in) :: halo
    type(gridloom_field), intent(in) :: data(:)
    integer(c_intptr_t), optional, intent(in) :: stream
    type(c_ptr) :: addresses(size(data))
    integer :: f
    do f = 1, size(data)
      call require_fit('the field', data(f), halo%outline)
      addresses(f) = data(f)%address
    end do
    status = c_call(halo%handle, size(data, kind=c_int), addresses, minval(data%count), &
                    c_stream(stream))
  end function

  !> Collective. The layouts come from one, through `like` and `resized`. There is a mold, and a
  !> column of `walls`, for each.
  subroutine create_mixed(self, context, layouts, molds, periodic, axes, sides, faces_only, &
                          span_ghosts, width, walls, high_walls, symmetric_only, workspace, stat, &
                          errmsg)
    class(gridloom_mixed_halo), intent(out) :: self
    type(gridloom_context), intent(in) :: context
    type(gridloom_layout), intent(in) :: layouts(:)
    type(gridloom_field), intent(in) :: molds(:)
    logical, optional, intent(in) :: periodic(:), faces_only, span_ghosts, symmetric_only
    integer, optional, intent(in) :: axes(:), sides(:), width(:), walls(:, :), high_walls(:, :)
    type(gridloom_workspace), optional, intent(in) :: workspace
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    type(halo_options) :: options
    type(halo_field) :: list(min(size(layouts), size(molds)))
    integer :: all_axes, f
    if (size(layouts) /= size(molds)) then
      call object('there are '//text(size(layouts))//' layouts, but '//text(size(molds))//' molds')
    end if
    all_axes = maxval(layouts%axes)
    options = c_halo_options(all_axes, periodic, axes, sides, faces_only, span_ghosts, width=width)
    options%symmetric_only = flag(symmetric_only)
    options%workspace = c_workspace(workspace)
    allocate (self%outlines(size(list)))
    do f = 1, size(list)
      self%outlines(f) = outline_of(layouts(f), molds(f))
      list(f) = halo_field(c_sizeof(list(f)), layouts(f)%handle, molds(f)%element_bytes, &
                           type_of(molds(f)), 0, 0)
      if (present(walls)) list(f)%walls = spread(column('walls', walls), 1, 2)
      if (present(high_walls)) list(f)%walls(2, :) = column('high_walls', high_walls)
    end do
    call conclude(c_create_mixed(context%handle, size(list, kind=c_int), list, options, &
                                 self%handle), stat, errmsg)
  contains
    function column(name, rules)
      character(*), intent(in) :: name
      integer, intent(in) :: rules(:, :)
      integer(c_int) :: column(gridloom_max_axes)
      column = 0
      if (size(rules, 2) == size(list)) then
        column = int(per_axis('a column of '//name, rules(:, f), all_axes), c_int)
      else
        call object(name//' has '//text(size(rules, 2))//' columns, and must have '// &
                    text(size(list))//', one for each layout')
      end if
    end function
  end subroutine

  subroutine run_mixed(self, data, stream, stat, errmsg)
    class(gridloom_mixed_halo), intent(in) :: self
    type(gridloom_field), intent(in) :: data(:)
    integer(c_intptr_t), optional, intent(in) :: stream
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    call conclude(fill_unlike_ghosts(c_run_mixed, self, data, stream), stat, errmsg)
  end subroutine

  subroutine start_mixed(self, data, stream, stat, errmsg)
    class(gridloom_mixed_halo), intent(in) :: self
    type(gridloom_field), intent(in) :: data(:)
    integer(c_intptr_t), optional, intent(in) :: stream
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    call conclude(fill_unlike_ghosts(c_start_mixed, self, data, stream), stat, errmsg)
  end subroutine

  integer(c_int) function fill_unlike_ghosts(c_call, halo, data, stream) result(status)
    procedure(c_mixed_call) :: c_call
    class(gridloom_mixed_halo), intent(in) :: halo
    type(gridloom_field), intent(in) :: data(:)
    integer(c_intptr_t), optional, intent(in) :: stream
    type(c_ptr) :: addresses(size(data))
    integer(c_int64_t) :: counts(size(data))
    integer :: f
    addresses = data%address
    counts = data%count
    if (allocated(halo%outlines)) then
      if (size(data) /= size(halo%outlines)) then
        call object('there are '//text(size(data))//' fields, but the plan has '// &
                    text(size(halo%outlines))//' layouts')
      end if
      do f = 1, min(size(data), size(halo%outlines))
        call require_fit('a field', data(f), halo%outlines(f))
      end do
    end if
    status = c_call(halo%handle, size(data, kind=c_int), addresses, counts, c_stream(stream))
  end function

  type(halo_options) function c_halo_options(all_axes, periodic, axes, sides, faces_only, &
                                             span_ghosts, fields, width) result(options)
    integer, intent(in) :: all_axes
    logical, optional, intent(in) :: periodic(:), faces_only, span_ghosts
    integer, optional, intent(in) :: axes(:), sides(:), fields, width(:)
    options%size = c_sizeof(options)
    options%fields = or_default(fields)
    options%periodic = flags('periodic', periodic, all_axes)
    options%skip = skipped_axes('axes', axes, all_axes)
    options%sides = int(per_axis('sides', sides, all_axes), c_int)
    options%faces_only = flag(faces_only)
    options%span_ghosts = flag(span_ghosts)
    options%width = int(per_axis('width', width, all_axes), c_int)
    if (.not. present(width)) return
    if (any(width < 0)) call object('width = '//text(width)//' must not be negative')
    where (options%width == 0) options%width = gridloom_zero
  end function

  function c_walls(axes, walls, high_walls) result(rules)
    integer, intent(in) :: axes
    integer, optional, intent(in) :: walls(:), high_walls(:)
    integer(c_int) :: rules(2, gridloom_max_axes)
    rules = spread(int(per_axis('walls', walls, axes), c_int), 1, 2)
    if (present(high_walls)) rules(2, :) = int(per_axis('high_walls', high_walls, axes), c_int)
  end function
end module
