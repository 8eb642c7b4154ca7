// UCX's functions. One build works with every version from 1.13 on, whichever headers it saw.
#pragma once

#include <ucp/api/ucp.h>

#include <mutex>

#include "support/shared_library.hpp"

namespace gridloom::transport::ucx {

struct Api {
  SharedLibrary library;

// NOLINTNEXTLINE(bugprone-macro-parentheses): it names a member.
#define GRIDLOOM_LOAD_UCP(name) decltype(&::ucp_##name) name = GRIDLOOM_SYMBOL(library, ucp_##name)
  GRIDLOOM_LOAD_UCP(get_version);
  GRIDLOOM_LOAD_UCP(get_version_string);
  GRIDLOOM_LOAD_UCP(config_read);
  GRIDLOOM_LOAD_UCP(config_modify);
  GRIDLOOM_LOAD_UCP(config_print);
  GRIDLOOM_LOAD_UCP(config_release);
  GRIDLOOM_LOAD_UCP(init_version);
  GRIDLOOM_LOAD_UCP(cleanup);
  GRIDLOOM_LOAD_UCP(context_query);
  GRIDLOOM_LOAD_UCP(worker_create);
  GRIDLOOM_LOAD_UCP(worker_destroy);
  GRIDLOOM_LOAD_UCP(worker_get_address);
  GRIDLOOM_LOAD_UCP(worker_release_address);
  GRIDLOOM_LOAD_UCP(worker_set_am_recv_handler);
  GRIDLOOM_LOAD_UCP(worker_progress);
  GRIDLOOM_LOAD_UCP(ep_create);
  GRIDLOOM_LOAD_UCP(ep_flush_nbx);
  GRIDLOOM_LOAD_UCP(ep_rkey_unpack);
  GRIDLOOM_LOAD_UCP(mem_map);
  GRIDLOOM_LOAD_UCP(mem_unmap);
  GRIDLOOM_LOAD_UCP(rkey_pack);
  GRIDLOOM_LOAD_UCP(rkey_buffer_release);
  GRIDLOOM_LOAD_UCP(rkey_destroy);
  GRIDLOOM_LOAD_UCP(put_nbx);
  GRIDLOOM_LOAD_UCP(get_nbx);
  GRIDLOOM_LOAD_UCP(am_send_nbx);
  GRIDLOOM_LOAD_UCP(request_check_status);
  GRIDLOOM_LOAD_UCP(request_free);
#undef GRIDLOOM_LOAD_UCP
  decltype(&::ucs_status_string) status_string = GRIDLOOM_SYMBOL(library, ucs_status_string);

  /// Null before 1.16. Its parameters are one mask of fields, which must be 0.
  using Compare = ucs_status_t(ucp_worker_h, ucp_rkey_h, ucp_rkey_h, const std::uint64_t* params,
                               int* order);
  Compare* rkey_compare = reinterpret_cast<Compare*>(library.find("ucp_rkey_compare"));
};

/// UCP_MEM_MAP_SYMMETRIC_RKEY, which came with `rkey_compare`.
inline constexpr unsigned symmetric_key_flag = 1U << 3;
inline constexpr unsigned oldest_minor_version = 13;

/// Throws `unsupported` if there is no UCX, or it is too old.
const Api& api();

/// Throws unless `status` is UCS_OK.
void check(ucs_status_t status, const char* call);

/// Guards the process's worker and all that belongs to it. UCX's callbacks run with it held.
std::mutex& worker_mutex();

/// Calls a function of UCX with that mutex held.
template <class Function, class... Args>
auto locked(Function* function, Args... args) {
  const std::lock_guard lock(worker_mutex());
  return function(args...);
}

}  // namespace gridloom::transport::ucx
