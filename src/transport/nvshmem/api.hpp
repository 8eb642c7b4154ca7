#pragma once

#include <gridloom/stream.hpp>

#include "transport/nvshmem/finder.hpp"
#include "transport/nvshmem/headers.hpp"

namespace gridloom::transport::nvshmem {

/// NVSHMEM's host library, loaded at run time.
struct Api {
  const SharedLibrary& library = find().library;

  GRIDLOOM_LOAD(init_status, nvshmemx_init_status);
  GRIDLOOM_LOAD(get_unique_id, nvshmemx_get_uniqueid);
  GRIDLOOM_LOAD(set_unique_id, nvshmemx_set_attr_uniqueid_args);
  GRIDLOOM_LOAD(init, nvshmemx_hostlib_init_attr);
  GRIDLOOM_LOAD(my_pe, nvshmem_my_pe);
  GRIDLOOM_LOAD(pe_count, nvshmem_n_pes);
  GRIDLOOM_LOAD(align, nvshmem_align);
  GRIDLOOM_LOAD(free, nvshmem_free);
  GRIDLOOM_LOAD(pointer, nvshmem_ptr);
  GRIDLOOM_LOAD(put, nvshmemx_putmem_on_stream);
  GRIDLOOM_LOAD(post, nvshmemx_putmem_nbi_on_stream);
  GRIDLOOM_LOAD(put_signal, nvshmemx_putmem_signal_on_stream);
  GRIDLOOM_LOAD(post_signal, nvshmemx_putmem_signal_nbi_on_stream);
  GRIDLOOM_LOAD(signal, nvshmemx_signal_op_on_stream);
  GRIDLOOM_LOAD(wait_until, nvshmemx_uint64_wait_until_on_stream);
  GRIDLOOM_LOAD(quiet, nvshmemx_quiet_on_stream);
  GRIDLOOM_LOAD(barrier, nvshmemx_barrier_on_stream);
  GRIDLOOM_LOAD(split_2d, nvshmem_team_split_2d);
  GRIDLOOM_LOAD(destroy_team, nvshmem_team_destroy);

  [[nodiscard]] bool is_initialized() const {
    return init_status() >= NVSHMEM_STATUS_IS_INITIALIZED;
  }
};

/// Throws `unsupported` if no suitable library is found.
inline const Api& api() {
  static const Api loaded;
  return loaded;
}

inline cudaStream_t native(Stream stream) { return static_cast<cudaStream_t>(stream.handle()); }

}  // namespace gridloom::transport::nvshmem
