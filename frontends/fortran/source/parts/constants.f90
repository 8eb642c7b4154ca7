! The constants of <gridloom/gridloom.h>, under the same names.
module gridloom_constants_part
  implicit none

  integer, parameter :: gridloom_max_axes = 5
  !> Asks for 0, in a context option where 0 itself would ask for the default.
  integer, parameter :: gridloom_zero = -1

  enum, bind(c)
    enumerator :: gridloom_success, gridloom_invalid_argument, gridloom_mismatch
    enumerator :: gridloom_invalid_state, gridloom_unsupported, gridloom_out_of_memory
    enumerator :: gridloom_timeout, gridloom_peer_failed, gridloom_system_error

    enumerator :: gridloom_memory_host = 0, gridloom_memory_device
    enumerator :: gridloom_transport_auto = 1, gridloom_transport_mpi, gridloom_transport_ucx
    enumerator :: gridloom_transport_nvshmem, gridloom_transport_nccl
    enumerator :: gridloom_sync_signal = 1, gridloom_sync_barrier
    enumerator :: gridloom_flush_auto = 1, gridloom_flush_always, gridloom_flush_never

    enumerator :: gridloom_row_major = 0, gridloom_column_major
    enumerator :: gridloom_side_both = 0, gridloom_side_low, gridloom_side_high

    ! NumPy's names, in which gridloom_complex128 is complex(real64).
    enumerator :: gridloom_bool = 1, gridloom_int8, gridloom_int16, gridloom_int32, gridloom_int64
    enumerator :: gridloom_uint8, gridloom_uint16, gridloom_uint32, gridloom_uint64
    enumerator :: gridloom_float16, gridloom_float32, gridloom_float64
    enumerator :: gridloom_complex64, gridloom_complex128
    enumerator :: gridloom_file_order_c = 1, gridloom_file_order_fortran
  end enum
end module
