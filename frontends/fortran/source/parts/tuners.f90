! Chooses a process grid and settings by timing the program's own kind of work.
module gridloom_tuners_part
  use, intrinsic :: iso_c_binding
  use gridloom_constants_part
  use gridloom_checks_part
  use gridloom_contexts_part
  use gridloom_layouts_part
  use gridloom_fields_part
  use gridloom_halos_part
  implicit none
  private
  public :: gridloom_tuner, gridloom_tuning, work_options, c_work_options

  type, bind(c) :: work_options
    integer(c_size_t) :: size
    real(c_double) :: weight
    integer(c_int) :: fields, in_place, own_memory, unused
  end type

  type, bind(c) :: tune_options
    integer(c_size_t) :: size = 0
    type(c_ptr) :: file = c_null_ptr
    real(c_double) :: drop_ratio = 0
    integer(c_int) :: warmups = 0, trials = 0, exhaustive = 0, retune = 0
  end type

  type, bind(c) :: tuning_info
    integer(c_size_t) :: size
    real(c_double) :: seconds
    integer(c_int) :: fft_strategy, candidates, from_file, unused
  end type

  !> A list of work on pencils, to be timed. Only `run` is collective.
  type :: gridloom_tuner
    type(c_ptr) :: handle = c_null_ptr
    integer :: axes = 0
    type(gridloom_context_options), private :: context
    type(pencil_options), private :: pencils
    type(tune_options), private :: search
    character(:, c_char), allocatable, private :: file
  contains
    procedure :: create, add_transpose, add_halo, destroy
    generic :: run => run_on_int32, run_on_int64, run_on_f08
    procedure, private :: run_on_int32, run_on_int64, run_on_f08
  end type

  !> The tuner's choice, which is the same on all ranks.
  type :: gridloom_tuning
    type(gridloom_context_options) :: options
    integer, allocatable :: ranks(:)
    integer :: fft_strategy = 0
    !> The weighted sum of the work's times, on the slowest rank.
    real(c_double) :: seconds = 0
    integer :: candidates = 0
    logical :: from_file = .false.
  end type

  interface
    integer(c_int) function c_create(axes, extents, tuner) bind(c, name='gridloom_tuner_create')
      import
      integer(c_int), value :: axes
      integer(c_int64_t), intent(in) :: extents(*)
      type(c_ptr), intent(inout) :: tuner
    end function
    integer(c_int) function c_add_transpose(tuner, from, from_storage, to, to_storage, &
                                            element_bytes, work) &
      bind(c, name='gridloom_tuner_add_transpose')
      import
      type(c_ptr), value :: tuner
      integer(c_int), value :: from, to
      type(layout_options), intent(in) :: from_storage, to_storage
      integer(c_int64_t), value :: element_bytes
      type(work_options), intent(in) :: work
    end function
    integer(c_int) function c_add_halo(tuner, axis, storage, element_bytes, options, work) &
      bind(c, name='gridloom_tuner_add_halo')
      import
      type(c_ptr), value :: tuner
      integer(c_int), value :: axis
      type(layout_options), intent(in) :: storage
      integer(c_int64_t), value :: element_bytes
      type(halo_options), intent(in) :: options
      type(work_options), intent(in) :: work
    end function
    integer(c_int) function c_run(tuner, comm, options, context, pencils, tuning) &
      bind(c, name='gridloom_fortran_tuner_run')
      import
      type(c_ptr), value :: tuner
      integer(c_int), value :: comm
      type(tune_options), intent(in) :: options
      type(gridloom_context_options), intent(inout) :: context
      type(pencil_options), intent(inout) :: pencils
      type(tuning_info), intent(inout) :: tuning
    end function
    subroutine c_destroy(tuner) bind(c, name='gridloom_tuner_destroy')
      import
      type(c_ptr), value :: tuner
    end subroutine
  end interface

contains

  !> What `options` and `ranks` set is fixed. `file` keeps results for later runs.
  subroutine create(self, extents, options, ranks, rank_order, file, trials, exhaustive, retune, &
                    stat, errmsg)
    class(gridloom_tuner), intent(out) :: self
    integer, intent(in) :: extents(:)
    type(gridloom_context_options), optional, intent(in) :: options
    integer, optional, intent(in) :: ranks(:), rank_order, trials
    character(*), optional, intent(in) :: file
    logical, optional, intent(in) :: exhaustive, retune
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    self%axes = size(extents)
    self%context = c_context_options(options)
    self%pencils = c_pencil_options(self%axes, ranks, rank_order)
    self%search = tune_options(size=c_sizeof(self%search), trials=or_default(trials), &
                               exhaustive=flag(exhaustive), retune=flag(retune))
    if (present(file)) self%file = trim(file)//c_null_char
    call conclude(c_create(size(extents, kind=c_int), int(extents, c_int64_t), self%handle), &
                  stat, errmsg)
  end subroutine

  !> A transpose from the pencils along one axis to those along another. `weight` is how often it
  !> runs, and `own_memory` says that its fields are not from `gridloom_allocate`.
  subroutine add_transpose(self, from, to, mold, from_order, to_order, from_halo, to_halo, fields, &
                           in_place, own_memory, weight, stat, errmsg)
    class(gridloom_tuner), intent(inout) :: self
    integer, intent(in) :: from, to
    type(*), intent(in) :: mold(..)
    integer, optional, intent(in) :: from_order(:), to_order(:), from_halo(:), to_halo(:), fields
    logical, optional, intent(in) :: in_place, own_memory
    real(c_double), optional, intent(in) :: weight
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    integer(c_int) :: status
    status = c_add_transpose(self%handle, c_axis('from', from, self%axes), &
                             c_layout_options(self%axes, from_order, from_halo), &
                             c_axis('to', to, self%axes), &
                             c_layout_options(self%axes, to_order, to_halo), &
                             element_bytes_of(mold), &
                             c_work_options(weight, own_memory, in_place, fields))
    call conclude(status, stat, errmsg)
  end subroutine

  !> A halo exchange on the pencils along `axis`.
  subroutine add_halo(self, axis, halo, mold, order, periodic, axes, sides, faces_only, &
                      span_ghosts, fields, own_memory, weight, stat, errmsg, width, walls, &
                      high_walls)
    class(gridloom_tuner), intent(inout) :: self
    integer, intent(in) :: axis, halo(:)
    type(*), intent(in) :: mold(..)
    integer, optional, intent(in) :: order(:), axes(:), sides(:), fields
    integer, optional, intent(in) :: width(:), walls(:), high_walls(:)
    logical, optional, intent(in) :: periodic(:), faces_only, span_ghosts, own_memory
    real(c_double), optional, intent(in) :: weight
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    type(halo_options) :: options
    options = c_halo_options(self%axes, periodic, axes, sides, faces_only, span_ghosts, fields, &
                             width)
    options%walls = c_walls(self%axes, walls, high_walls)
    call conclude(c_add_halo(self%handle, c_axis('axis', axis, self%axes), &
                             c_layout_options(self%axes, order, halo), element_bytes_of(mold), &
                             options, c_work_options(weight, own_memory)), stat, errmsg)
  end subroutine

  !> Collective.
  subroutine run_on_int32(self, comm, choice, stat, errmsg)
    class(gridloom_tuner), target, intent(in) :: self
    integer(c_int32_t), intent(in) :: comm
    type(gridloom_tuning), intent(out) :: choice
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    type(tune_options) :: search
    type(pencil_options) :: pencils
    type(tuning_info) :: info
    integer(c_int) :: status
    search = self%search
    if (allocated(self%file)) search%file = c_loc(self%file)
    choice%options = self%context
    pencils = self%pencils
    info%size = c_sizeof(info)
    status = c_run(self%handle, int(comm, c_int), search, choice%options, pencils, info)
    call conclude(status, stat, errmsg)
    if (status /= gridloom_success) return
    choice%ranks = pencils%ranks(:self%axes - 1)
    choice%fft_strategy = info%fft_strategy
    choice%seconds = info%seconds
    choice%candidates = info%candidates
    choice%from_file = info%from_file /= 0
  end subroutine

  subroutine run_on_int64(self, comm, choice, stat, errmsg)
    class(gridloom_tuner), intent(in) :: self
    integer(c_int64_t), intent(in) :: comm
    type(gridloom_tuning), intent(out) :: choice
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    call self%run(int(comm, c_int32_t), choice, stat, errmsg)
  end subroutine

  subroutine run_on_f08(self, comm, choice, stat, errmsg)
    class(gridloom_tuner), intent(in) :: self
    type(mpi_comm), intent(in) :: comm
    type(gridloom_tuning), intent(out) :: choice
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    call self%run(comm%mpi_val, choice, stat, errmsg)
  end subroutine

  subroutine destroy(self)
    class(gridloom_tuner), intent(inout) :: self
    call c_destroy(self%handle)
    self%handle = c_null_ptr
  end subroutine

  type(work_options) function c_work_options(weight, own_memory, in_place, fields) result(work)
    real(c_double), optional, intent(in) :: weight
    logical, optional, intent(in) :: own_memory, in_place
    integer, optional, intent(in) :: fields
    work = work_options(c_sizeof(work), 1, or_default(fields), flag(in_place), flag(own_memory), 0)
    if (.not. present(weight)) return
    if (.not. weight >= 0) call object('weight must be at least 0')
    work%weight = merge(weight, real(gridloom_zero, c_double), weight > 0)
  end function
end module
