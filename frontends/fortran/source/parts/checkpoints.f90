module gridloom_checkpoints_part
  use, intrinsic :: iso_c_binding
  use gridloom_constants_part
  use gridloom_checks_part
  use gridloom_contexts_part
  use gridloom_layouts_part
  use gridloom_fields_part
  use gridloom_files_part
  implicit none
  private
  public :: gridloom_checkpoint

  !> Named fields and attributes, which are saved and loaded as one set. Only those two calls are
  !> collective. Setting a name again replaces what it stood for. Trailing blanks do not count.
  type :: gridloom_checkpoint
    type(c_ptr) :: handle = c_null_ptr
  contains
    procedure :: create, set_field, destroy
    procedure :: save => save_checkpoint
    procedure :: load => load_checkpoint
    generic :: set => set_scalar, set_list
    generic :: get => get_scalar, get_list
    procedure, private :: set_scalar, set_list, get_scalar, get_list
  end type

  character(*), parameter :: other_type = &
    'value must be a default logical, a string, or an integer or a real of 32 or 64 bits'

  abstract interface
    integer(c_int) function c_folder_call(checkpoint, context, folder, options) bind(c)
      import
      type(c_ptr), value :: checkpoint, context
      character(kind=c_char), intent(in) :: folder(*)
      type(file_options), intent(in) :: options
    end function
  end interface

  procedure(c_folder_call), bind(c, name='gridloom_checkpoint_save') :: c_save_set
  procedure(c_folder_call), bind(c, name='gridloom_checkpoint_load') :: c_load_set

  interface
    integer(c_int) function c_create(checkpoint) bind(c, name='gridloom_checkpoint_create')
      import
      type(c_ptr), intent(inout) :: checkpoint
    end function
    integer(c_int) function c_set_field(checkpoint, name, layout, type, data, count) &
      bind(c, name='gridloom_checkpoint_set_field')
      import
      type(c_ptr), value :: checkpoint
      character(kind=c_char), intent(in) :: name(*)
      type(c_ptr), value :: layout, data
      integer(c_int), value :: type
      integer(c_int64_t), value :: count
    end function
    integer(c_int) function c_set_bool(checkpoint, name, value) &
      bind(c, name='gridloom_checkpoint_set_bool')
      import
      type(c_ptr), value :: checkpoint
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int), value :: value
    end function
    integer(c_int) function c_set_int(checkpoint, name, value) &
      bind(c, name='gridloom_checkpoint_set_int')
      import
      type(c_ptr), value :: checkpoint
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int64_t), value :: value
    end function
    integer(c_int) function c_set_double(checkpoint, name, value) &
      bind(c, name='gridloom_checkpoint_set_double')
      import
      type(c_ptr), value :: checkpoint
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), value :: value
    end function
    integer(c_int) function c_set_text(checkpoint, name, value) &
      bind(c, name='gridloom_checkpoint_set_text')
      import
      type(c_ptr), value :: checkpoint
      character(kind=c_char), intent(in) :: name(*), value(*)
    end function
    integer(c_int) function c_set_doubles(checkpoint, name, values, count) &
      bind(c, name='gridloom_checkpoint_set_doubles')
      import
      type(c_ptr), value :: checkpoint
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), intent(in) :: values(*)
      integer(c_int64_t), value :: count
    end function
    integer(c_int) function c_get_bool(checkpoint, name, value) &
      bind(c, name='gridloom_checkpoint_get_bool')
      import
      type(c_ptr), value :: checkpoint
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int), intent(out) :: value
    end function
    integer(c_int) function c_get_int(checkpoint, name, value) &
      bind(c, name='gridloom_checkpoint_get_int')
      import
      type(c_ptr), value :: checkpoint
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int64_t), intent(out) :: value
    end function
    integer(c_int) function c_get_double(checkpoint, name, value) &
      bind(c, name='gridloom_checkpoint_get_double')
      import
      type(c_ptr), value :: checkpoint
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), intent(out) :: value
    end function
    integer(c_int) function c_get_text(checkpoint, name, value) &
      bind(c, name='gridloom_checkpoint_get_text')
      import
      type(c_ptr), value :: checkpoint
      character(kind=c_char), intent(in) :: name(*)
      type(c_ptr), intent(out) :: value
    end function
    integer(c_int) function c_get_doubles(checkpoint, name, values, count) &
      bind(c, name='gridloom_checkpoint_get_doubles')
      import
      type(c_ptr), value :: checkpoint
      character(kind=c_char), intent(in) :: name(*)
      type(c_ptr), intent(out) :: values
      integer(c_int64_t), intent(out) :: count
    end function
    subroutine c_destroy(checkpoint) bind(c, name='gridloom_checkpoint_destroy')
      import
      type(c_ptr), value :: checkpoint
    end subroutine
  end interface

contains

  subroutine create(self, stat, errmsg)
    class(gridloom_checkpoint), intent(out) :: self
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    call conclude(c_create(self%handle), stat, errmsg)
  end subroutine

  !> Keeps the address of `data`, which is declared as for `gridloom_field`.
  subroutine set_field(self, name, layout, data, stat, errmsg)
    class(gridloom_checkpoint), intent(in) :: self
    character(*), intent(in) :: name
    type(gridloom_layout), intent(in) :: layout
    class(*), target, intent(inout) :: data(..)
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    type(gridloom_field) :: field
    field = gridloom_field(data)
    call require_fit('data', field, outline_of(layout, field))
    call conclude(c_set_field(self%handle, trim(name)//c_null_char, layout%handle, &
                              number_type('data', field), field%address, field%count), stat, errmsg)
  end subroutine

  subroutine set_scalar(self, name, value, stat, errmsg)
    class(gridloom_checkpoint), intent(in) :: self
    character(*), intent(in) :: name
    class(*), intent(in) :: value
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    character(len_trim(name) + 1) :: key
    integer(c_int) :: status
    key = trim(name)//c_null_char
    select type (value)
    type is (logical)
      status = c_set_bool(self%handle, key, flag(value))
    type is (integer(c_int32_t))
      status = c_set_int(self%handle, key, int(value, c_int64_t))
    type is (integer(c_int64_t))
      status = c_set_int(self%handle, key, value)
    type is (real(c_float))
      status = c_set_double(self%handle, key, real(value, c_double))
    type is (real(c_double))
      status = c_set_double(self%handle, key, value)
    type is (character(*))
      status = c_set_text(self%handle, key, trim(value)//c_null_char)
    class default
      status = refusal('gridloom_checkpoint%set', other_type)
    end select
    call conclude(status, stat, errmsg)
  end subroutine

  subroutine set_list(self, name, value, stat, errmsg)
    class(gridloom_checkpoint), intent(in) :: self
    character(*), intent(in) :: name
    real(c_double), intent(in) :: value(:)
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    call conclude(c_set_doubles(self%handle, trim(name)//c_null_char, value, &
                                size(value, kind=c_int64_t)), stat, errmsg)
  end subroutine

  !> Refuses an attribute that `value` cannot hold. After an error `value` is as it was.
  subroutine get_scalar(self, name, value, stat, errmsg)
    class(gridloom_checkpoint), intent(in) :: self
    character(*), intent(in) :: name
    class(*), intent(inout) :: value
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    character(len_trim(name) + 1) :: key
    integer(c_int) :: status, truth
    integer(c_int64_t) :: whole
    real(c_double) :: number
    type(c_ptr) :: letters
    key = trim(name)//c_null_char
    select type (value)
    type is (logical)
      status = c_get_bool(self%handle, key, truth)
      if (status == gridloom_success) value = truth /= 0
    type is (integer(c_int32_t))
      status = c_get_int(self%handle, key, whole)
      if (status == gridloom_success) then
        call require(whole >= -huge(value) - 1_c_int64_t .and. whole <= huge(value))
      end if
      if (status == gridloom_success) value = int(whole, c_int32_t)
    type is (integer(c_int64_t))
      status = c_get_int(self%handle, key, whole)
      if (status == gridloom_success) value = whole
    type is (real(c_float))
      status = c_get_double(self%handle, key, number)
      if (status == gridloom_success) value = real(number, c_float)
    type is (real(c_double))
      status = c_get_double(self%handle, key, number)
      if (status == gridloom_success) value = number
    type is (character(*))
      status = c_get_text(self%handle, key, letters)
      if (status == gridloom_success) call require(len_trim(from_c_string(letters)) <= len(value))
      if (status == gridloom_success) value = from_c_string(letters)
    class default
      status = refusal('gridloom_checkpoint%get', other_type)
    end select
    call conclude(status, stat, errmsg)
  contains
    subroutine require(fits)
      logical, intent(in) :: fits
      if (fits) return
      status = refusal('gridloom_checkpoint%get', &
                       'the attribute "'//trim(name)//'" does not fit in value')
    end subroutine
  end subroutine

  subroutine get_list(self, name, value, stat, errmsg)
    class(gridloom_checkpoint), intent(in) :: self
    character(*), intent(in) :: name
    real(c_double), allocatable, intent(inout) :: value(:)
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    real(c_double), pointer :: numbers(:)
    type(c_ptr) :: address
    integer(c_int64_t) :: count
    integer(c_int) :: status
    status = c_get_doubles(self%handle, trim(name)//c_null_char, address, count)
    call conclude(status, stat, errmsg)
    if (status /= gridloom_success) return
    if (count == 0) then
      value = [real(c_double) ::]
    else
      call c_f_pointer(address, numbers, [count])
      value = numbers
    end if
  end subroutine

  !> Collective. After an error, or a kill at any moment, the folder holds the whole old set or the
  !> whole new one.
  subroutine save_checkpoint(self, context, folder, order, stream, stat, errmsg)
    class(gridloom_checkpoint), intent(in) :: self
    type(gridloom_context), intent(in) :: context
    character(*), intent(in) :: folder
    integer, optional, intent(in) :: order
    integer(c_intptr_t), optional, intent(in) :: stream
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    call conclude(c_save_set(self%handle, context%handle, trim(folder)//c_null_char, &
                             c_file_options(order, stream)), stat, errmsg)
  end subroutine

  !> Collective. Fills the fields that have been set, which may be none, and replaces all attributes
  !> by the folder's.
  subroutine load_checkpoint(self, context, folder, stream, stat, errmsg)
    class(gridloom_checkpoint), intent(in) :: self
    type(gridloom_context), intent(in) :: context
    character(*), intent(in) :: folder
    integer(c_intptr_t), optional, intent(in) :: stream
    integer, optional, intent(out) :: stat
    character(*), optional, intent(inout) :: errmsg
    call conclude(c_load_set(self%handle, context%handle, trim(folder)//c_null_char, &
                             c_file_options(stream=stream)), stat, errmsg)
  end subroutine

  subroutine destroy(self)
    class(gridloom_checkpoint), intent(inout) :: self
    call c_destroy(self%handle)
    self%handle = c_null_ptr
  end subroutine
end module
