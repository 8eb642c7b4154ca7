module gridloom_contexts_part
  use, intrinsic :: iso_c_binding
  use gridloom_constants_part
  use gridloom_checks_part
  implicit none
  private
  public :: gridloom_context, gridloom_context_options, gridloom_workspace
  public :: mpi_comm, c_context_options, c_workspace

  !> Interoperable types with the same name and components are one type, so this is `mpi_f08`'s own
  !> communicator, without needing a module that only one compiler can read.
  type, bind(c) :: mpi_comm
    integer(c_int) :: mpi_val
  end type

  !> Except for `memory`, a component that is 0 takes the environment variable of its name, and then
  !> the default.
  type, bind(c) :: gridloom_context_options
    integer(c_size_t), private :: size = 0
    integer(c_int) :: memory = gridloom_memory_host
    integer(c_int) :: transport = 0, sync = 0, flush = 0
    integer(c_int) :: ranks_per_node = 0, threads = 0, shared_keys = 0, report = 0
    integer(c_int64_t) :: chunk_bytes = 0
    real(c_double) :: timeout = 0
    integer(c_int) :: mpi_buffers = 0, huge_pages = 0
  end type

  !> A set of ranks and one kind of memory. Components are for reading.
  type :: gridloom_context
    type(c_ptr) :: handle = c_null_ptr
    integer :: rank = 0, ranks = 0
    integer :: memory = gridloom_memory_host, transport = 0, sync = 0
  contains
    generic :: create => create_from_int32, create_from_int64, create_from_f08
    procedure :: progress, synchronize
    procedure :: close => close_context
    procedure :: destroy => destroy_context
    procedure, private :: create_from_int32, create_from_int64, create_from_f08
  end type

  !> Give a plan its own to let it overlap with others that are in place or end in your own memory.
  type :: gridloom_workspace
    type(c_ptr) :: handle = c_null_ptr
  contains
    procedure :: create => create_workspace
    procedure :: destroy => destroy_workspace
  end type

  type, bind(c) :: context_info
    integer(c_size_t) :: size
    integer(c_int) :: rank, ranks, memory, transport, sync, ranks_per_node
    integer(c_int64_t) :: workspace_bytes
  end type

  interface
    integer(c_int) function c_create(comm, options, context) &
      bind(c, name='gridloom_fortran_context_create')
      import
      integer(c_int), value :: comm
      type(gridloom_context_options), intent(in) :: options
      type(c_ptr), intent(inout) :: context
    end function
    integer(c_int) function c_get_info(context, info) bind(c, name='gridloom_context_get_info')
      import
      type(c_ptr), value :: context
      type(context_info), intent(inout) :: info
    end function
    integer(c_int) function c_progress(context) bind(c, name='gridloom_context_progress')
      import
      type(c_ptr), value :: context
    end function
    integer(c_int) function c_synchronize(context, stream) &
      bind(c, name='gridloom_context_synchronize')
      import
      type(c_ptr), value :: context, stream
    end function
    integer(c_int) function c_close(context) bind(c, name='gridloom_context_close')
      import
      type(c_ptr), value :: context
    end function
    subroutine c_destroy(context) bind(c, name='gridloom_context_destroy')
      import
      type(c_ptr), value :: context
    end subroutine
    integer(c_int) function c_create_workspace(context, workspace) &
      bind(c, name='gridloom_workspace_create')
      import
      type(c_ptr), value :: context
      type(c_ptr), intent(inout) :: workspace
    end function
    subroutine c_destroy_workspace(workspace) bind(c, name='gridloom_workspace_destroy')
      import
      type(c_ptr), value :: workspace
    end subroutine
  end interface

contains

  !> Collective. A device context binds to the current GPU.
  subroutine create_from_int32(self, comm, options, stat, errmsg)
    class(gridloom_context), intent(out) :: self
    integer(c_int32_t), intent(in) :: comm
    type(gridloom_context_options), optional, intent(in) :: options
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    type(context_info) :: info
    integer(c_int) :: status
    info%size = c_sizeof(info)
    status = c_create(int(comm, c_int), c_context_options(options), self%handle)
    if (status == gridloom_success) status = c_get_info(self%handle, info)
    call conclude(status, stat, errmsg)
    if (status /= gridloom_success) return
    self%rank = info%rank
    self%ranks = info%ranks
    self%memory = info%memory
    self%transport = info%transport
    self%sync = info%sync
  end subroutine

  !> MPI's module may have been compiled with other default integers than this one.
  subroutine create_from_int64(self, comm, options, stat, errmsg)
    class(gridloom_context), intent(out) :: self
    integer(c_int64_t), intent(in) :: comm
    type(gridloom_context_options), optional, intent(in) :: options
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    call self%create(int(comm, c_int32_t), options, stat, errmsg)
  end subroutine

  subroutine create_from_f08(self, comm, options, stat, errmsg)
    class(gridloom_context), intent(out) :: self
    type(mpi_comm), intent(in) :: comm
    type(gridloom_context_options), optional, intent(in) :: options
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    call self%create(comm%mpi_val, options, stat, errmsg)
  end subroutine

  !> Advances the exchanges that this thread has started, without waiting.
  subroutine progress(self, stat, errmsg)
    class(gridloom_context), intent(in) :: self
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    call conclude(c_progress(self%handle), stat, errmsg)
  end subroutine

  !> Waits for `stream`, and reports any plan that failed on the GPU meanwhile.
  subroutine synchronize(self, stream, stat, errmsg)
    class(gridloom_context), intent(in) :: self
    integer(c_intptr_t), optional, intent(in) :: stream
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    call conclude(c_synchronize(self%handle, c_stream(stream)), stat, errmsg)
  end subroutine

  !> Collective, and optional. Releases now what all ranks have destroyed, and ends all use.
  subroutine close_context(self, stat, errmsg)
    class(gridloom_context), intent(in) :: self
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    call conclude(c_close(self%handle), stat, errmsg)
  end subroutine

  subroutine destroy_context(self)
    class(gridloom_context), intent(inout) :: self
    call c_destroy(self%handle)
    self%handle = c_null_ptr
  end subroutine

  !> Collective.
  subroutine create_workspace(self, context, stat, errmsg)
    class(gridloom_workspace), intent(out) :: self
    type(gridloom_context), intent(in) :: context
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    call conclude(c_create_workspace(context%handle, self%handle), stat, errmsg)
  end subroutine

  subroutine destroy_workspace(self)
    class(gridloom_workspace), intent(inout) :: self
    call c_destroy_workspace(self%handle)
    self%handle = c_null_ptr
  end subroutine

  type(gridloom_context_options) function c_context_options(given) result(options)
    type(gridloom_context_options), optional, intent(in) :: given
    if (present(given)) options = given
    options%size = c_sizeof(options)
  end function

  type(c_ptr) function c_workspace(workspace)
    type(gridloom_workspace), optional, intent(in) :: workspace
    c_workspace = c_null_ptr
    if (.not. present(workspace)) return
    c_workspace = workspace%handle
    if (.not. c_associated(workspace%handle)) call object('workspace has not been created')
  end function
end module
