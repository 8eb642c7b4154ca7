! The Fortran module of cuDecomp 0.7, on Gridloom. Axes, `dim` and cell indices count from one, and
! ranks from zero. Compiled as CUDA Fortran (nvfortran -cuda), its data and buffers have the
! attribute `device`; otherwise it is standard Fortran. It needs no MPI module.

#ifdef _CUDA
#define ON_DEVICE , device
#define ANY_DATA real(c_float), device, target
#define DATA_POINTER c_devptr
#define ADDRESS_OF c_devloc
#else
#define ON_DEVICE
#define ANY_DATA type(*), target
#define DATA_POINTER c_ptr
#define ADDRESS_OF c_loc
#endif

! Other compilers copy a strided array for a dummy of assumed size, but gfortran does not notice a
! pointer to a component. So there the library gets the strides, and makes the copy itself.
#ifdef __GFORTRAN__
#define ANY_SHAPE ..
#else
#define ANY_SHAPE *
#endif

module cudecomp_c
  use, intrinsic :: iso_c_binding
#ifdef _CUDA
  use cudafor
#endif
  implicit none

#ifndef _CUDA
  integer, parameter :: cuda_stream_kind = c_intptr_t
#endif

#include "cudecomp_types.inc"
#include "cudecomp_bindings.inc"
end module cudecomp_c

module cudecomp
  use cudecomp_c
  implicit none

  ! Of the default kind, as are the variables in which programs keep them.
  integer, parameter :: CUDECOMP_FLOAT = -1, CUDECOMP_DOUBLE = -2
  integer, parameter :: CUDECOMP_FLOAT_COMPLEX = -3, CUDECOMP_DOUBLE_COMPLEX = -4

  integer(c_int32_t), parameter, private :: one = 1

  ! The same type as that of mpi_f08: interoperable types are told apart by name and components.
  type, bind(c), private :: MPI_Comm
    integer(c_int) :: MPI_VAL
  end type

  interface cudecompInit
    module procedure init_int32, init_int64, init_f08
  end interface

  interface cudecompMalloc
    module procedure malloc_r4, malloc_r8, malloc_c4, malloc_c8
  end interface

  interface cudecompFree
    module procedure free_r4, free_r8, free_c4, free_c8
  end interface

  private :: c_transpose, c_update, c_init, c_finalize, c_default_options, c_create, c_destroy
  private :: c_config, c_pencil, c_shifted, c_transpose_size, c_halo_size, c_malloc, c_free
  private :: c_transpose_text, c_halo_text, c_length, c_type_size, c_array, c_describe
  private :: init_int32, init_int64, init_f08, malloc_r4, malloc_r8, malloc_c4, malloc_c8
  private :: free_r4, free_r8, free_c4, free_c8
  private :: as_bool, or_zeros, or_default, bytes_of, text_at, count_orders_from_one, array_of

contains

  ! C's true is 1, and some compilers' .true. is not.
  elemental integer(c_int8_t) function as_bool(flag)
    logical, intent(in) :: flag
    as_bool = merge(1_c_int8_t, 0_c_int8_t, flag)
  end function

  pure function or_zeros(widths) result(all)
    integer, intent(in), optional :: widths(3)
    integer(c_int32_t) :: all(3)
    all = 0
    if (present(widths)) all = int(widths, c_int32_t)
  end function

  pure integer(c_intptr_t) function or_default(stream) result(handle)
    integer(cuda_stream_kind), intent(in), optional :: stream
    handle = 0
    if (present(stream)) handle = stream
  end function

  ! A count that is negative or too large stays so, and is refused.
  pure integer(c_size_t) function bytes_of(elements, element_bytes)
    integer(c_int64_t), intent(in) :: elements
    integer, intent(in) :: element_bytes
    bytes_of = max(-1_c_int64_t, min(elements, huge(elements) / element_bytes)) * element_bytes
  end function

  function text_at(address) result(text)
    type(c_ptr), intent(in) :: address
    character(len=:), allocatable :: text
    character(kind=c_char), pointer :: letters(:)
    integer :: i
    call c_f_pointer(address, letters, [c_length(address)])
    allocate(character(len=size(letters)) :: text)
    do i = 1, size(letters)
      text(i:i) = letters(i)
    end do
  end function

  pure subroutine count_orders_from_one(config)
    type(cudecompGridDescConfig), intent(inout) :: config
    if (any(config%transpose_mem_order < 0)) return
    config%transpose_mem_order = config%transpose_mem_order + one
  end subroutine

  type(c_array) function array_of(data) result(array)
    ANY_DATA :: data(ANY_SHAPE)
    !DIR$ ignore_tkr data
#ifdef __GFORTRAN__
    call c_describe(data, int(rank(data), c_int), array)
#else
    array%address = ADDRESS_OF(data)
#endif
  end function

  integer(c_int) function init_int32(handle, comm) result(status)
    type(cudecompHandle), intent(out) :: handle
    integer(c_int32_t), intent(in) :: comm
    status = c_init(handle%pointer, comm)
  end function

  ! MPI's module may have been compiled with other default integers than this one.
  integer(c_int) function init_int64(handle, comm) result(status)
    type(cudecompHandle), intent(out) :: handle
    integer(c_int64_t), intent(in) :: comm
    status = c_init(handle%pointer, int(comm, c_int))
  end function

  integer(c_int) function init_f08(handle, comm) result(status)
    type(cudecompHandle), intent(out) :: handle
    type(MPI_Comm), intent(in) :: comm
    status = c_init(handle%pointer, comm%MPI_VAL)
  end function

  integer(c_int) function cudecompFinalize(handle) result(status)
    type(cudecompHandle), intent(in) :: handle
    status = c_finalize(handle%pointer)
  end function

  integer(c_int) function cudecompGridDescAutotuneOptionsSetDefaults(options) result(status)
    type(cudecompGridDescAutotuneOptions), intent(out) :: options
    status = c_default_options(options)
    options%halo_axis = options%halo_axis + one
  end function

  integer(c_int) function cudecompGridDescCreate(handle, grid_desc, config, options) result(status)
    type(cudecompHandle), intent(in) :: handle
    type(cudecompGridDesc), intent(out) :: grid_desc
    type(cudecompGridDescConfig), intent(inout) :: config
    type(cudecompGridDescAutotuneOptions), intent(in), optional :: options
    type(cudecompGridDescConfig) :: copy
    type(cudecompGridDescAutotuneOptions), target :: options_copy
    type(c_ptr) :: options_address

    copy = config
    where (copy%transpose_mem_order > 0) copy%transpose_mem_order = copy%transpose_mem_order - one
    ! A zero must be refused, and pass neither for the first axis nor for an order that is unset.
    where (config%transpose_mem_order == 0) copy%transpose_mem_order = 3
    options_address = c_null_ptr
    if (present(options)) then
      options_copy = options
      options_copy%halo_axis = options%halo_axis - one
      options_address = c_loc(options_copy)
    end if
    status = c_create(handle%pointer, grid_desc%pointer, copy, options_address)
    if (status /= CUDECOMP_RESULT_SUCCESS) return
    config = copy
    call count_orders_from_one(config)
  end function

  integer(c_int) function cudecompGridDescDestroy(handle, grid_desc) result(status)
    type(cudecompHandle), intent(in) :: handle
    type(cudecompGridDesc), intent(in) :: grid_desc
    status = c_destroy(handle%pointer, grid_desc%pointer)
  end function

  integer(c_int) function cudecompGetGridDescConfig(handle, grid_desc, config) result(status)
    type(cudecompHandle), intent(in) :: handle
    type(cudecompGridDesc), intent(in) :: grid_desc
    type(cudecompGridDescConfig), intent(out) :: config
    status = c_config(handle%pointer, grid_desc%pointer, config)
    if (status == CUDECOMP_RESULT_SUCCESS) call count_orders_from_one(config)
  end function

  integer(c_int) function cudecompGetPencilInfo(handle, grid_desc, pencil_info, axis, &
      halo_extents, padding) result(status)
    type(cudecompHandle), intent(in) :: handle
    type(cudecompGridDesc), intent(in) :: grid_desc
    type(cudecompPencilInfo), intent(out) :: pencil_info
    integer, intent(in) :: axis
    integer, intent(in), optional :: halo_extents(3), padding(3)
    status = c_pencil(handle%pointer, grid_desc%pointer, pencil_info, int(axis - 1, c_int), &
                      or_zeros(halo_extents), or_zeros(padding))
    if (status /= CUDECOMP_RESULT_SUCCESS) return
    pencil_info%lo = pencil_info%lo + one
    pencil_info%hi = pencil_info%hi + one
    pencil_info%order = pencil_info%order + one
  end function

  integer(c_int) function cudecompGetShiftedRank(handle, grid_desc, axis, dim, displacement, &
      periodic, shifted_rank) result(status)
    type(cudecompHandle), intent(in) :: handle
    type(cudecompGridDesc), intent(in) :: grid_desc
    integer, intent(in) :: axis, dim, displacement
    logical, intent(in) :: periodic
    integer, intent(out) :: shifted_rank
    integer(c_int32_t) :: found
    status = c_shifted(handle%pointer, grid_desc%pointer, int(axis - 1, c_int), &
                       int(dim - 1, c_int), int(displacement, c_int), as_bool(periodic), found)
    if (status == CUDECOMP_RESULT_SUCCESS) shifted_rank = found
  end function

  integer(c_int) function cudecompGetTransposeWorkspaceSize(handle, grid_desc, &
      workspace_size) result(status)
    type(cudecompHandle), intent(in) :: handle
    type(cudecompGridDesc), intent(in) :: grid_desc
    integer(c_int64_t), intent(out) :: workspace_size
    status = c_transpose_size(handle%pointer, grid_desc%pointer, workspace_size)
  end function

  integer(c_int) function cudecompGetHaloWorkspaceSize(handle, grid_desc, axis, halo_extents, &
      workspace_size) result(status)
    type(cudecompHandle), intent(in) :: handle
    type(cudecompGridDesc), intent(in) :: grid_desc
    integer, intent(in) :: axis, halo_extents(3)
    integer(c_int64_t), intent(out) :: workspace_size
    status = c_halo_size(handle%pointer, grid_desc%pointer, int(axis - 1, c_int), &
                         or_zeros(halo_extents), workspace_size)
  end function

  integer(c_int) function cudecompGetDataTypeSize(dtype, dtype_size) result(status)
    integer, intent(in) :: dtype
    integer(c_int64_t), intent(out) :: dtype_size
    status = c_type_size(int(dtype, c_int), dtype_size)
  end function

  function cudecompTransposeCommBackendToString(comm_backend) result(text)
    integer(c_int), intent(in) :: comm_backend
    character(len=:), allocatable :: text
    text = text_at(c_transpose_text(comm_backend))
  end function

  function cudecompHaloCommBackendToString(comm_backend) result(text)
    integer(c_int), intent(in) :: comm_backend
    character(len=:), allocatable :: text
    text = text_at(c_halo_text(comm_backend))
  end function

  integer(c_int) function malloc_r4(handle, grid_desc, buffer, buffer_size) result(status)
    type(cudecompHandle), intent(in) :: handle
    type(cudecompGridDesc), intent(in) :: grid_desc
    real(c_float), pointer ON_DEVICE :: buffer(:)
    integer(c_int64_t), intent(in) :: buffer_size
    type(DATA_POINTER) :: address
    status = c_malloc(handle%pointer, grid_desc%pointer, address, bytes_of(buffer_size, 4))
    if (status == CUDECOMP_RESULT_SUCCESS) call c_f_pointer(address, buffer, [buffer_size])
  end function

  integer(c_int) function malloc_r8(handle, grid_desc, buffer, buffer_size) result(status)
    type(cudecompHandle), intent(in) :: handle
    type(cudecompGridDesc), intent(in) :: grid_desc
    real(c_double), pointer ON_DEVICE :: buffer(:)
    integer(c_int64_t), intent(in) :: buffer_size
    type(DATA_POINTER) :: address
    status = c_malloc(handle%pointer, grid_desc%pointer, address, bytes_of(buffer_size, 8))
    if (status == CUDECOMP_RESULT_SUCCESS) call c_f_pointer(address, buffer, [buffer_size])
  end function

  integer(c_int) function malloc_c4(handle, grid_desc, buffer, buffer_size) result(status)
    type(cudecompHandle), intent(in) :: handle
    type(cudecompGridDesc), intent(in) :: grid_desc
    complex(c_float_complex), pointer ON_DEVICE :: buffer(:)
    integer(c_int64_t), intent(in) :: buffer_size
    type(DATA_POINTER) :: address
    status = c_malloc(handle%pointer, grid_desc%pointer, address, bytes_of(buffer_size, 8))
    if (status == CUDECOMP_RESULT_SUCCESS) call c_f_pointer(address, buffer, [buffer_size])
  end function

  integer(c_int) function malloc_c8(handle, grid_desc, buffer, buffer_size) result(status)
    type(cudecompHandle), intent(in) :: handle
    type(cudecompGridDesc), intent(in) :: grid_desc
    complex(c_double_complex), pointer ON_DEVICE :: buffer(:)
    integer(c_int64_t), intent(in) :: buffer_size
    type(DATA_POINTER) :: address
    status = c_malloc(handle%pointer, grid_desc%pointer, address, bytes_of(buffer_size, 16))
    if (status == CUDECOMP_RESULT_SUCCESS) call c_f_pointer(address, buffer, [buffer_size])
  end function

  integer(c_int) function free_r4(handle, grid_desc, buffer) result(status)
    type(cudecompHandle), intent(in) :: handle
    type(cudecompGridDesc), intent(in) :: grid_desc
    real(c_float), pointer ON_DEVICE :: buffer(:)
    status = CUDECOMP_RESULT_SUCCESS
    if (associated(buffer)) status = c_free(handle%pointer, grid_desc%pointer, ADDRESS_OF(buffer))
    if (status == CUDECOMP_RESULT_SUCCESS) nullify(buffer)
  end function

  integer(c_int) function free_r8(handle, grid_desc, buffer) result(status)
    type(cudecompHandle), intent(in) :: handle
    type(cudecompGridDesc), intent(in) :: grid_desc
    real(c_double), pointer ON_DEVICE :: buffer(:)
    status = CUDECOMP_RESULT_SUCCESS
    if (associated(buffer)) status = c_free(handle%pointer, grid_desc%pointer, ADDRESS_OF(buffer))
    if (status == CUDECOMP_RESULT_SUCCESS) nullify(buffer)
  end function

  integer(c_int) function free_c4(handle, grid_desc, buffer) result(status)
    type(cudecompHandle), intent(in) :: handle
    type(cudecompGridDesc), intent(in) :: grid_desc
    complex(c_float_complex), pointer ON_DEVICE :: buffer(:)
    status = CUDECOMP_RESULT_SUCCESS
    if (associated(buffer)) status = c_free(handle%pointer, grid_desc%pointer, ADDRESS_OF(buffer))
    if (status == CUDECOMP_RESULT_SUCCESS) nullify(buffer)
  end function

  integer(c_int) function free_c8(handle, grid_desc, buffer) result(status)
    type(cudecompHandle), intent(in) :: handle
    type(cudecompGridDesc), intent(in) :: grid_desc
    complex(c_double_complex), pointer ON_DEVICE :: buffer(:)
    status = CUDECOMP_RESULT_SUCCESS
    if (associated(buffer)) status = c_free(handle%pointer, grid_desc%pointer, ADDRESS_OF(buffer))
    if (status == CUDECOMP_RESULT_SUCCESS) nullify(buffer)
  end function

  ! Data may be an array of any type and rank, or the element at which it starts.

  integer(c_int) function cudecompTransposeXToY(handle, grid_desc, input, output, work, dtype, &
      input_halo_extents, output_halo_extents, input_padding, output_padding, stream) result(status)
    type(cudecompHandle), intent(in) :: handle
    type(cudecompGridDesc), intent(in) :: grid_desc
    ANY_DATA :: input(ANY_SHAPE), output(ANY_SHAPE), work(ANY_SHAPE)
    !DIR$ ignore_tkr input, output, work
    integer, intent(in) :: dtype
    integer, intent(in), optional :: input_halo_extents(3), output_halo_extents(3)
    integer, intent(in), optional :: input_padding(3), output_padding(3)
    integer(cuda_stream_kind), intent(in), optional :: stream
    status = c_transpose(0_c_int, handle%pointer, grid_desc%pointer, array_of(input), &
      array_of(output), array_of(work), int(dtype, c_int), or_zeros(input_halo_extents), &
      or_zeros(output_halo_extents), or_zeros(input_padding), or_zeros(output_padding), &
      or_default(stream))
  end function

  integer(c_int) function cudecompTransposeYToZ(handle, grid_desc, input, output, work, dtype, &
      input_halo_extents, output_halo_extents, input_padding, output_padding, stream) result(status)
    type(cudecompHandle), intent(in) :: handle
    type(cudecompGridDesc), intent(in) :: grid_desc
    ANY_DATA :: input(ANY_SHAPE), output(ANY_SHAPE), work(ANY_SHAPE)
    !DIR$ ignore_tkr input, output, work
    integer, intent(in) :: dtype
    integer, intent(in), optional :: input_halo_extents(3), output_halo_extents(3)
    integer, intent(in), optional :: input_padding(3), output_padding(3)
    integer(cuda_stream_kind), intent(in), optional :: stream
    status = c_transpose(1_c_int, handle%pointer, grid_desc%pointer, array_of(input), &
      array_of(output), array_of(work), int(dtype, c_int), or_zeros(input_halo_extents), &
      or_zeros(output_halo_extents), or_zeros(input_padding), or_zeros(output_padding), &
      or_default(stream))
  end function

  integer(c_int) function cudecompTransposeZToY(handle, grid_desc, input, output, work, dtype, &
      input_halo_extents, output_halo_extents, input_padding, output_padding, stream) result(status)
    type(cudecompHandle), intent(in) :: handle
    type(cudecompGridDesc), intent(in) :: grid_desc
    ANY_DATA :: input(ANY_SHAPE), output(ANY_SHAPE), work(ANY_SHAPE)
    !DIR$ ignore_tkr input, output, work
    integer, intent(in) :: dtype
    integer, intent(in), optional :: input_halo_extents(3), output_halo_extents(3)
    integer, intent(in), optional :: input_padding(3), output_padding(3)
    integer(cuda_stream_kind), intent(in), optional :: stream
    status = c_transpose(2_c_int, handle%pointer, grid_desc%pointer, array_of(input), &
      array_of(output), array_of(work), int(dtype, c_int), or_zeros(input_halo_extents), &
      or_zeros(output_halo_extents), or_zeros(input_padding), or_zeros(output_padding), &
      or_default(stream))
  end function

  integer(c_int) function cudecompTransposeYToX(handle, grid_desc, input, output, work, dtype, &
      input_halo_extents, output_halo_extents, input_padding, output_padding, stream) result(status)
    type(cudecompHandle), intent(in) :: handle
    type(cudecompGridDesc), intent(in) :: grid_desc
    ANY_DATA :: input(ANY_SHAPE), output(ANY_SHAPE), work(ANY_SHAPE)
    !DIR$ ignore_tkr input, output, work
    integer, intent(in) :: dtype
    integer, intent(in), optional :: input_halo_extents(3), output_halo_extents(3)
    integer, intent(in), optional :: input_padding(3), output_padding(3)
    integer(cuda_stream_kind), intent(in), optional :: stream
    status = c_transpose(3_c_int, handle%pointer, grid_desc%pointer, array_of(input), &
      array_of(output), array_of(work), int(dtype, c_int), or_zeros(input_halo_extents), &
      or_zeros(output_halo_extents), or_zeros(input_padding), or_zeros(output_padding), &
      or_default(stream))
  end function

  integer(c_int) function cudecompUpdateHalosX(handle, grid_desc, input, work, dtype, &
      halo_extents, halo_periods, dim, padding, stream) result(status)
    type(cudecompHandle), intent(in) :: handle
    type(cudecompGridDesc), intent(in) :: grid_desc
    ANY_DATA :: input(ANY_SHAPE), work(ANY_SHAPE)
    !DIR$ ignore_tkr input, work
    integer, intent(in) :: dtype, halo_extents(3), dim
    logical, intent(in) :: halo_periods(3)
    integer, intent(in), optional :: padding(3)
    integer(cuda_stream_kind), intent(in), optional :: stream
    status = c_update(0_c_int, handle%pointer, grid_desc%pointer, array_of(input), &
      array_of(work), int(dtype, c_int), or_zeros(halo_extents), as_bool(halo_periods), &
      int(dim - 1, c_int), or_zeros(padding), or_default(stream))
  end function

  integer(c_int) function cudecompUpdateHalosY(handle, grid_desc, input, work, dtype, &
      halo_extents, halo_periods, dim, padding, stream) result(status)
    type(cudecompHandle), intent(in) :: handle
    type(cudecompGridDesc), intent(in) :: grid_desc
    ANY_DATA :: input(ANY_SHAPE), work(ANY_SHAPE)
    !DIR$ ignore_tkr input, work
    integer, intent(in) :: dtype, halo_extents(3), dim
    logical, intent(in) :: halo_periods(3)
    integer, intent(in), optional :: padding(3)
    integer(cuda_stream_kind), intent(in), optional :: stream
    status = c_update(1_c_int, handle%pointer, grid_desc%pointer, array_of(input), &
      array_of(work), int(dtype, c_int), or_zeros(halo_extents), as_bool(halo_periods), &
      int(dim - 1, c_int), or_zeros(padding), or_default(stream))
  end function

  integer(c_int) function cudecompUpdateHalosZ(handle, grid_desc, input, work, dtype, &
      halo_extents, halo_periods, dim, padding, stream) result(status)
    type(cudecompHandle), intent(in) :: handle
    type(cudecompGridDesc), intent(in) :: grid_desc
    ANY_DATA :: input(ANY_SHAPE), work(ANY_SHAPE)
    !DIR$ ignore_tkr input, work
    integer, intent(in) :: dtype, halo_extents(3), dim
    logical, intent(in) :: halo_periods(3)
    integer, intent(in), optional :: padding(3)
    integer(cuda_stream_kind), intent(in), optional :: stream
    status = c_update(2_c_int, handle%pointer, grid_desc%pointer, array_of(input), &
      array_of(work), int(dtype, c_int), or_zeros(halo_extents), as_bool(halo_periods), &
      int(dim - 1, c_int), or_zeros(padding), or_default(stream))
  end function

end module cudecomp
