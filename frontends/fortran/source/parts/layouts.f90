module gridloom_layouts_part
  use, intrinsic :: iso_c_binding
  use gridloom_constants_part
  use gridloom_checks_part
  use gridloom_contexts_part
  implicit none
  private
  public :: gridloom_pencils, gridloom_layout
  public :: pencil_options, layout_options, c_pencil_options, c_layout_options, complete_layout
  public :: layout_info, info_of

  type, bind(c) :: layout_info
    integer(c_size_t) :: size = 0
    integer(c_int) :: axes = 0, order(gridloom_max_axes) = 0
    integer(c_int64_t), dimension(gridloom_max_axes) :: extents = 0, lo = 0, hi = 0, halo = 0
    integer(c_int64_t), dimension(gridloom_max_axes) :: padding = 0, strides = 0
    integer(c_int64_t) :: origin = 0, count = 0
  end type

  !> A process grid, from which come the layouts that keep one axis whole.
  type :: gridloom_pencils
    type(c_ptr) :: handle = c_null_ptr
    integer :: axes = 0
    integer, allocatable :: ranks(:)
  contains
    procedure :: create => create_pencils
    procedure :: destroy => destroy_pencils
  end type

  !> Which cells this rank owns, and how they lie in its memory. Components are for reading.
  type :: gridloom_layout
    type(c_ptr) :: handle = c_null_ptr
    integer :: axes = 0
    !> By global axis. This rank owns the cells from `lo` to `hi`.
    integer, allocatable :: extents(:), lo(:), hi(:), halo(:)
    !> By dimension in memory: its global axis, and its bounds with ghosts and padding.
    integer, allocatable :: order(:), lower(:), upper(:)
    !> All elements; 0 on a rank that owns nothing.
    integer(c_int64_t) :: size = 0
    type(layout_info), private :: info
  contains
    procedure :: along, across, from_box, like, resized, box_of
    procedure :: destroy => destroy_layout
  end type

  type, bind(c) :: pencil_options
    integer(c_size_t) :: size
    integer(c_int) :: ranks(gridloom_max_axes), rank_order
  end type

  type, bind(c) :: layout_options
    integer(c_size_t) :: size
    integer(c_int) :: order(gridloom_max_axes), unused
    integer(c_int64_t), dimension(gridloom_max_axes) :: halo, padding
  end type

  interface
    integer(c_int) function c_create_pencils(context, axes, extents, options, pencils) &
      bind(c, name='gridloom_pencils_create')
      import
      type(c_ptr), value :: context
      integer(c_int), value :: axes
      integer(c_int64_t), intent(in) :: extents(*)
      type(pencil_options), intent(in) :: options
      type(c_ptr), intent(inout) :: pencils
    end function
    integer(c_int) function c_get_ranks(pencils, ranks) bind(c, name='gridloom_pencils_get_ranks')
      import
      type(c_ptr), value :: pencils
      integer(c_int), intent(out) :: ranks(*)
    end function
    subroutine c_destroy_pencils(pencils) bind(c, name='gridloom_pencils_destroy')
      import
      type(c_ptr), value :: pencils
    end subroutine
    integer(c_int) function c_along(pencils, axis, options, layout) &
      bind(c, name='gridloom_layout_along')
      import
      type(c_ptr), value :: pencils
      integer(c_int), value :: axis
      type(layout_options), intent(in) :: options
      type(c_ptr), intent(inout) :: layout
    end function
    integer(c_int) function c_across(context, axes, extents, axis, options, layout) &
      bind(c, name='gridloom_layout_across')
      import
      type(c_ptr), value :: context
      integer(c_int), value :: axes, axis
      integer(c_int64_t), intent(in) :: extents(*)
      type(layout_options), intent(in) :: options
      type(c_ptr), intent(inout) :: layout
    end function
    integer(c_int) function c_from_box(context, axes, extents, lo, hi, options, layout) &
      bind(c, name='gridloom_layout_from_box')
      import
      type(c_ptr), value :: context
      integer(c_int), value :: axes
      integer(c_int64_t), intent(in) :: extents(*), lo(*), hi(*)
      type(layout_options), intent(in) :: options
      type(c_ptr), intent(inout) :: layout
    end function
    integer(c_int) function c_like(other, options, layout) bind(c, name='gridloom_layout_like')
      import
      type(c_ptr), value :: other
      type(layout_options), intent(in) :: options
      type(c_ptr), intent(inout) :: layout
    end function
    integer(c_int) function c_resized(other, extents, layout) &
      bind(c, name='gridloom_layout_resized')
      import
      type(c_ptr), value :: other
      integer(c_int64_t), intent(in) :: extents(*)
      type(c_ptr), intent(inout) :: layout
    end function
    integer(c_int) function c_get_info(layout, info) bind(c, name='gridloom_layout_get_info')
      import
      type(c_ptr), value :: layout
      type(layout_info), intent(inout) :: info
    end function
    integer(c_int) function c_get_box(layout, rank, lo, hi) bind(c, name='gridloom_layout_get_box')
      import
      type(c_ptr), value :: layout
      integer(c_int), value :: rank
      integer(c_int64_t), intent(out) :: lo(*), hi(*)
    end function
    subroutine c_destroy_layout(layout) bind(c, name='gridloom_layout_destroy')
      import
      type(c_ptr), value :: layout
    end subroutine
  end interface

contains

  !> Collective. `ranks` has one entry fewer than `extents`, and is chosen if it is left out.
  subroutine create_pencils(self, context, extents, ranks, rank_order, stat, errmsg)
    class(gridloom_pencils), intent(out) :: self
    type(gridloom_context), intent(in) :: context
    integer, intent(in) :: extents(:)
    integer, optional, intent(in) :: ranks(:), rank_order
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    integer(c_int) :: status, grid(gridloom_max_axes)
    status = c_create_pencils(context%handle, size(extents, kind=c_int), int(extents, c_int64_t), &
                              c_pencil_options(size(extents), ranks, rank_order), self%handle)
    if (status == gridloom_success) status = c_get_ranks(self%handle, grid)
    call conclude(status, stat, errmsg)
    if (status /= gridloom_success) return
    self%axes = size(extents)
    self%ranks = grid(:self%axes - 1)
  end subroutine

  subroutine destroy_pencils(self)
    class(gridloom_pencils), intent(inout) :: self
    call c_destroy_pencils(self%handle)
    self%handle = c_null_ptr
  end subroutine

  !> Not collective. Makes the pencils in which `axis` is whole.
  subroutine along(self, pencils, axis, order, halo, padding, stat, errmsg)
    class(gridloom_layout), intent(out) :: self
    type(gridloom_pencils), intent(in) :: pencils
    integer, intent(in) :: axis
    integer, optional, intent(in) :: order(:), halo(:), padding(:)
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    integer(c_int) :: status
    status = c_along(pencils%handle, c_axis('axis', axis, pencils%axes), &
                     c_layout_options(pencils%axes, order, halo, padding), self%handle)
    call complete_layout(self, status, stat, errmsg)
  end subroutine

  !> Collective. Makes the slabs in which only `axis` is split.
  subroutine across(self, context, extents, axis, order, halo, padding, stat, errmsg)
    class(gridloom_layout), intent(out) :: self
    type(gridloom_context), intent(in) :: context
    integer, intent(in) :: extents(:), axis
    integer, optional, intent(in) :: order(:), halo(:), padding(:)
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    integer(c_int) :: status
    status = c_across(context%handle, size(extents, kind=c_int), int(extents, c_int64_t), &
                      c_axis('axis', axis, size(extents)), &
                      c_layout_options(size(extents), order, halo, padding), self%handle)
    call complete_layout(self, status, stat, errmsg)
  end subroutine

  !> Collective. Each rank gives the cells that it owns, which are none if any `hi` is `lo - 1`.
  subroutine from_box(self, context, extents, lo, hi, order, halo, padding, stat, errmsg)
    class(gridloom_layout), intent(out) :: self
    type(gridloom_context), intent(in) :: context
    integer, intent(in) :: extents(:), lo(:), hi(:)
    integer, optional, intent(in) :: order(:), halo(:), padding(:)
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    integer(c_int) :: status
    status = c_from_box(context%handle, size(extents, kind=c_int), int(extents, c_int64_t), &
                        int(per_axis('lo', lo, size(extents)), c_int64_t) - 1, &
                        int(per_axis('hi', hi, size(extents)), c_int64_t), &
                        c_layout_options(size(extents), order, halo, padding), self%handle)
    call complete_layout(self, status, stat, errmsg)
  end subroutine

  !> Not collective. Makes the boxes of `other`, stored another way.
  subroutine like(self, other, order, halo, padding, stat, errmsg)
    class(gridloom_layout), intent(out) :: self
    type(gridloom_layout), intent(in) :: other
    integer, optional, intent(in) :: order(:), halo(:), padding(:)
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    integer(c_int) :: status
    status = c_like(other%handle, c_layout_options(other%axes, order, halo, padding), self%handle)
    call complete_layout(self, status, stat, errmsg)
  end subroutine

  !> Not collective. Makes other extents with the cuts and the storage of `other`. On each axis,
  !> the box that holds the last cell takes the difference.
  subroutine resized(self, other, extents, stat, errmsg)
    class(gridloom_layout), intent(out) :: self
    type(gridloom_layout), intent(in) :: other
    integer, intent(in) :: extents(:)
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    integer(c_int) :: status
    status = c_resized(other%handle, int(per_axis('extents', extents, other%axes), c_int64_t), &
                       self%handle)
    call complete_layout(self, status, stat, errmsg)
  end subroutine

  !> The cells that any rank owns.
  subroutine box_of(self, rank, lo, hi, stat, errmsg)
    class(gridloom_layout), intent(in) :: self
    integer, intent(in) :: rank
    integer, intent(out) :: lo(self%axes), hi(self%axes)
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    integer(c_int64_t), dimension(gridloom_max_axes) :: first, beyond
    integer(c_int) :: status
    status = c_get_box(self%handle, int(rank, c_int), first, beyond)
    call conclude(status, stat, errmsg)
    if (status /= gridloom_success) return
    lo = int(first(:self%axes)) + 1
    hi = int(beyond(:self%axes))
  end subroutine

  subroutine destroy_layout(self)
    class(gridloom_layout), intent(inout) :: self
    call c_destroy_layout(self%handle)
    self%handle = c_null_ptr
  end subroutine

  !> Concludes the C call that made the handle, and fills in the other components.
  subroutine complete_layout(self, status, stat, errmsg)
    class(gridloom_layout), intent(inout) :: self
    integer(c_int), value :: status
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    type(layout_info) :: info
    info%size = c_sizeof(info)
    if (status == gridloom_success) status = c_get_info(self%handle, info)
    call conclude(status, stat, errmsg)
    if (status /= gridloom_success) return

    self%info = info
    self%axes = info%axes
    self%extents = int(info%extents(:info%axes))
    self%lo = int(info%lo(:info%axes)) + 1
    self%hi = int(info%hi(:info%axes))
    self%halo = int(info%halo(:info%axes))
    self%order = info%order(:info%axes) + 1
    self%lower = self%lo(self%order) - self%halo(self%order)
    self%upper = self%hi(self%order) + self%halo(self%order) + int(info%padding(self%order))
    self%size = info%count
    if (self%size == 0) self%upper = self%lower - 1
  end subroutine

  type(layout_info) function info_of(layout)
    type(gridloom_layout), intent(in) :: layout
    info_of = layout%info
  end function

  type(pencil_options) function c_pencil_options(axes, ranks, rank_order) result(options)
    integer, intent(in) :: axes
    integer, optional, intent(in) :: ranks(:), rank_order
    options = pencil_options(c_sizeof(options), int(per_axis('ranks', ranks, axes - 1), c_int), &
                             or_default(rank_order))
  end function

  type(layout_options) function c_layout_options(axes, order, halo, padding) result(options)
    integer, intent(in) :: axes
    integer, optional, intent(in) :: order(:), halo(:), padding(:)
    options%size = c_sizeof(options)
    options%order = int(per_axis('order', order, axes), c_int)
    if (all(skipped_axes('order', order, axes) == 0)) then
      options%order = max(options%order - 1_c_int, 0_c_int)
    end if
    options%unused = 0
    options%halo = per_axis('halo', halo, axes)
    options%padding = per_axis('padding', padding, axes)
  end function
end module
