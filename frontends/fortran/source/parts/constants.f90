! The constants of <gridloom/gridloom.h>, under the same names.
module gridloom_constants_part
  implicit none

  integer, parameter :: gridloom_max_axes = 5
  !> Asks for 0, in a context option where 0 itself would ask for the default.
  integer, parameter :: gridloom_zero = -1

  ! These are not enumerators, which would not follow the kind of default integers.
  integer, parameter :: gridloom_success = 0, gridloom_invalid_argument = 1, &
                        gridloom_mismatch = 2, gridloom_invalid_state = 3, &
                        gridloom_unsupported = 4, gridloom_out_of_memory = 5, &
                        gridloom_timeout = 6, gridloom_peer_failed = 7, gridloom_system_error = 8

  integer, parameter :: gridloom_memory_host = 0, gridloom_memory_device = 1
  integer, parameter :: gridloom_transport_auto = 1, gridloom_transport_mpi = 2, &
                        gridloom_transport_ucx = 3, gridloom_transport_nvshmem = 4, &
                        gridloom_transport_nccl = 5
  integer, parameter :: gridloom_sync_signal = 1, gridloom_sync_barrier = 2
  integer, parameter :: gridloom_flush_auto = 1, gridloom_flush_always = 2, gridloom_flush_never = 3
  integer, parameter :: gridloom_mpi_buffers_auto = 1, gridloom_mpi_buffers_pinned = 2, &
                        gridloom_mpi_buffers_device = 3, gridloom_mpi_buffers_in_place = 4

  integer, parameter :: gridloom_row_major = 0, gridloom_column_major = 1
  integer, parameter :: gridloom_side_both = 0, gridloom_side_low = 1, gridloom_side_high = 2
  integer, parameter :: gridloom_wall_none = 0, gridloom_wall_zero = 1, &
                        gridloom_wall_symmetric = 2, gridloom_wall_antisymmetric = 3, &
                        gridloom_wall_reflect = 4, gridloom_wall_antireflect = 5
  integer, parameter :: gridloom_reduce_sum = 0, gridloom_reduce_min = 1, gridloom_reduce_max = 2

  ! NumPy's names, in which gridloom_complex128 is complex(real64).
  integer, parameter :: gridloom_bool = 1, gridloom_int8 = 2, gridloom_int16 = 3, &
                        gridloom_int32 = 4, gridloom_int64 = 5, gridloom_uint8 = 6, &
                        gridloom_uint16 = 7, gridloom_uint32 = 8, gridloom_uint64 = 9, &
                        gridloom_float16 = 10, gridloom_float32 = 11, gridloom_float64 = 12, &
                        gridloom_complex64 = 13, gridloom_complex128 = 14
  integer, parameter :: gridloom_file_order_c = 1, gridloom_file_order_fortran = 2
end module
