! Part of cudecomp.F90: the functions of cudecomp.h. One needs no wrapper, and keeps its name.

  ! The struct of gridloom_descriptor.h. With rank 0 it is just an address.
  type, bind(c) :: c_array
    type(DATA_POINTER) :: address
    integer(c_int64_t) :: count = 0, element_bytes = 0
    integer(c_int) :: category = 0, rank = 0
    integer(c_int64_t) :: shape(15) = 0, strides(15) = 0
  end type

  interface
    subroutine c_describe(data, rank, array) &
        bind(c, name="gridloom_fortran_describe")
      import
      ANY_DATA :: data(ANY_SHAPE)
      integer(c_int), value :: rank
      type(c_array), intent(inout) :: array
    end subroutine

    integer(c_int) function c_transpose(direction, handle, grid_desc, input, output, work, dtype, &
        input_halo, output_halo, input_padding, output_padding, stream) &
        bind(c, name="cudecomp_fortran_transpose")
      import
      integer(c_int), value :: direction, dtype
      type(c_ptr), value :: handle, grid_desc
      type(c_array), intent(in) :: input, output, work
      integer(c_int32_t), intent(in) :: input_halo(3), output_halo(3)
      integer(c_int32_t), intent(in) :: input_padding(3), output_padding(3)
      integer(c_intptr_t), value :: stream
    end function

    integer(c_int) function c_update(axis, handle, grid_desc, input, work, dtype, halo, periods, &
        dim, padding, stream) &
        bind(c, name="cudecomp_fortran_update_halos")
      import
      integer(c_int), value :: axis, dtype
      type(c_ptr), value :: handle, grid_desc
      type(c_array), intent(in) :: input, work
      integer(c_int32_t), intent(in) :: halo(3), padding(3)
      integer(c_int8_t), intent(in) :: periods(3)
      integer(c_int32_t), value :: dim
      integer(c_intptr_t), value :: stream
    end function

    integer(c_int) function cudecompGridDescConfigSetDefaults(config) &
        bind(c, name="cudecompGridDescConfigSetDefaults")
      import
      type(cudecompGridDescConfig), intent(out) :: config
    end function

    integer(c_int) function c_type_size(dtype, dtype_size) &
        bind(c, name="cudecompGetDataTypeSize")
      import
      integer(c_int), value :: dtype
      integer(c_int64_t), intent(out) :: dtype_size
    end function

    integer(c_int) function c_init(handle, mpi_comm) &
        bind(c, name="cudecompInit_F")
      import
      type(c_ptr), intent(inout) :: handle
      integer(c_int), value :: mpi_comm
    end function

    integer(c_int) function c_finalize(handle) &
        bind(c, name="cudecompFinalize")
      import
      type(c_ptr), value :: handle
    end function

    integer(c_int) function c_default_options(options) &
        bind(c, name="cudecompGridDescAutotuneOptionsSetDefaults")
      import
      type(cudecompGridDescAutotuneOptions), intent(out) :: options
    end function

    integer(c_int) function c_create(handle, grid_desc, config, options) &
        bind(c, name="cudecompGridDescCreate")
      import
      type(c_ptr), value :: handle, options
      type(c_ptr), intent(inout) :: grid_desc
      type(cudecompGridDescConfig), intent(inout) :: config
    end function

    integer(c_int) function c_destroy(handle, grid_desc) &
        bind(c, name="cudecompGridDescDestroy")
      import
      type(c_ptr), value :: handle, grid_desc
    end function

    integer(c_int) function c_config(handle, grid_desc, config) &
        bind(c, name="cudecompGetGridDescConfig")
      import
      type(c_ptr), value :: handle, grid_desc
      type(cudecompGridDescConfig), intent(out) :: config
    end function

    integer(c_int) function c_pencil(handle, grid_desc, info, axis, halo, padding) &
        bind(c, name="cudecompGetPencilInfo")
      import
      type(c_ptr), value :: handle, grid_desc
      type(cudecompPencilInfo), intent(out) :: info
      integer(c_int32_t), value :: axis
      integer(c_int32_t), intent(in) :: halo(3), padding(3)
    end function

    integer(c_int) function c_shifted(handle, grid_desc, axis, dim, displacement, periodic, rank) &
        bind(c, name="cudecompGetShiftedRank")
      import
      type(c_ptr), value :: handle, grid_desc
      integer(c_int32_t), value :: axis, dim, displacement
      integer(c_int8_t), value :: periodic
      integer(c_int32_t), intent(out) :: rank
    end function

    integer(c_int) function c_transpose_size(handle, grid_desc, elements) &
        bind(c, name="cudecompGetTransposeWorkspaceSize")
      import
      type(c_ptr), value :: handle, grid_desc
      integer(c_int64_t), intent(out) :: elements
    end function

    integer(c_int) function c_halo_size(handle, grid_desc, axis, halo, elements) &
        bind(c, name="cudecompGetHaloWorkspaceSize")
      import
      type(c_ptr), value :: handle, grid_desc
      integer(c_int32_t), value :: axis
      integer(c_int32_t), intent(in) :: halo(3)
      integer(c_int64_t), intent(out) :: elements
    end function

    integer(c_int) function c_malloc(handle, grid_desc, buffer, bytes) &
        bind(c, name="cudecompMalloc")
      import
      type(c_ptr), value :: handle, grid_desc
      type(DATA_POINTER), intent(out) :: buffer
      integer(c_size_t), value :: bytes
    end function

    integer(c_int) function c_free(handle, grid_desc, buffer) &
        bind(c, name="cudecompFree")
      import
      type(c_ptr), value :: handle, grid_desc
      type(DATA_POINTER), value :: buffer
    end function

    type(c_ptr) function c_transpose_text(backend) &
        bind(c, name="cudecompTransposeCommBackendToString")
      import
      integer(c_int), value :: backend
    end function

    type(c_ptr) function c_halo_text(backend) &
        bind(c, name="cudecompHaloCommBackendToString")
      import
      integer(c_int), value :: backend
    end function

    integer(c_size_t) function c_length(text) &
        bind(c, name="strlen")
      import
      type(c_ptr), value :: text
    end function
  end interface
