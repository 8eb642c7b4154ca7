! Part of cudecomp.F90: the constants and types of cudecomp.h.

  integer, parameter :: CUDECOMP_MAJOR = 0, CUDECOMP_MINOR = 7, CUDECOMP_PATCH = 0
  integer(c_int32_t), parameter :: &
    CUDECOMP_GRID_DESC_CONFIG_MAGIC = int(z'434f4e46', c_int32_t), &
    CUDECOMP_GRID_DESC_CONFIG_VERSION = 1, &
    CUDECOMP_GRID_DESC_AUTOTUNE_OPTIONS_MAGIC = int(z'4155544f', c_int32_t), &
    CUDECOMP_GRID_DESC_AUTOTUNE_OPTIONS_VERSION = 1, &
    CUDECOMP_PENCIL_INFO_MAGIC = int(z'50494e46', c_int32_t), &
    CUDECOMP_PENCIL_INFO_VERSION = 1

  enum, bind(c)
    enumerator :: CUDECOMP_TRANSPOSE_COMM_MPI_P2P = 1
    enumerator :: CUDECOMP_TRANSPOSE_COMM_MPI_P2P_PL = 2
    enumerator :: CUDECOMP_TRANSPOSE_COMM_MPI_A2A = 3
    enumerator :: CUDECOMP_TRANSPOSE_COMM_NCCL = 4
    enumerator :: CUDECOMP_TRANSPOSE_COMM_NCCL_PL = 5
    enumerator :: CUDECOMP_TRANSPOSE_COMM_NVSHMEM = 6
    enumerator :: CUDECOMP_TRANSPOSE_COMM_NVSHMEM_PL = 7
    enumerator :: CUDECOMP_TRANSPOSE_COMM_NVSHMEM_SM = 8
  end enum

  enum, bind(c)
    enumerator :: CUDECOMP_HALO_COMM_MPI = 1
    enumerator :: CUDECOMP_HALO_COMM_MPI_BLOCKING = 2
    enumerator :: CUDECOMP_HALO_COMM_NCCL = 3
    enumerator :: CUDECOMP_HALO_COMM_NVSHMEM = 4
    enumerator :: CUDECOMP_HALO_COMM_NVSHMEM_BLOCKING = 5
  end enum

  enum, bind(c)
    enumerator :: CUDECOMP_AUTOTUNE_GRID_TRANSPOSE = 0
    enumerator :: CUDECOMP_AUTOTUNE_GRID_HALO = 1
  end enum

  enum, bind(c)
    enumerator :: CUDECOMP_RANK_ORDER_DEFAULT = 0
    enumerator :: CUDECOMP_RANK_ORDER_ROW_MAJOR = 1
    enumerator :: CUDECOMP_RANK_ORDER_COL_MAJOR = 2
  end enum

  enum, bind(c)
    enumerator :: CUDECOMP_RESULT_SUCCESS = 0
    enumerator :: CUDECOMP_RESULT_INVALID_USAGE = 1
    enumerator :: CUDECOMP_RESULT_NOT_SUPPORTED = 2
    enumerator :: CUDECOMP_RESULT_INTERNAL_ERROR = 3
    enumerator :: CUDECOMP_RESULT_CUDA_ERROR = 4
    enumerator :: CUDECOMP_RESULT_CUTENSOR_ERROR = 5
    enumerator :: CUDECOMP_RESULT_MPI_ERROR = 6
    enumerator :: CUDECOMP_RESULT_NCCL_ERROR = 7
    enumerator :: CUDECOMP_RESULT_NVSHMEM_ERROR = 8
    enumerator :: CUDECOMP_RESULT_NVML_ERROR = 9
  end enum

  type, bind(c) :: cudecompHandle
    type(c_ptr) :: pointer = c_null_ptr
  end type

  type, bind(c) :: cudecompGridDesc
    type(c_ptr) :: pointer = c_null_ptr
  end type

  ! cudecomp.h describes the fields of these three.

  type, bind(c) :: cudecompGridDescConfig
    integer(c_int64_t) :: struct_size
    integer(c_int32_t) :: magic, version
    integer(c_int32_t) :: gdims(3), gdims_dist(3), pdims(2)
    integer(c_int32_t) :: rank_order, transpose_comm_backend
    logical(c_bool) :: transpose_axis_contiguous(3)
    integer(c_int32_t) :: transpose_mem_order(3, 3)  ! Column a is the order of pencil a.
    integer(c_int32_t) :: halo_comm_backend
  end type

  type, bind(c) :: cudecompGridDescAutotuneOptions
    integer(c_int64_t) :: struct_size
    integer(c_int32_t) :: magic, version
    integer(c_int32_t) :: n_warmup_trials, n_trials, grid_mode, dtype
    logical(c_bool) :: allow_uneven_decompositions
    logical(c_bool) :: disable_mpi_backends, disable_nccl_backends, disable_nvshmem_backends
    real(c_double) :: skip_threshold
    logical(c_bool) :: autotune_transpose_backend, transpose_use_inplace_buffers(4)
    real(c_double) :: transpose_op_weights(4)
    integer(c_int32_t) :: transpose_input_halo_extents(3, 4), transpose_output_halo_extents(3, 4)
    integer(c_int32_t) :: transpose_input_padding(3, 4), transpose_output_padding(3, 4)
    logical(c_bool) :: autotune_halo_backend
    integer(c_int32_t) :: halo_extents(3)
    logical(c_bool) :: halo_periods(3)
    integer(c_int32_t) :: halo_axis, halo_padding(3)
  end type

  type, bind(c) :: cudecompPencilInfo
    integer(c_int64_t) :: struct_size
    integer(c_int32_t) :: magic, version
    integer(c_int32_t) :: shape(3), lo(3), hi(3), order(3), halo_extents(3), padding(3)
    integer(c_int64_t) :: size
  end type
