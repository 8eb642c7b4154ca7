#pragma once

#include <nccl.h>

#include <gridloom/stream.hpp>

#include "support/fail.hpp"
#include "transport/nccl/finder.hpp"

namespace gridloom::transport::nccl {

/// NCCL, loaded at run time.
struct Api {
  const SharedLibrary& library = find();

  GRIDLOOM_LOAD(version, ncclGetVersion);
  GRIDLOOM_LOAD(error_string, ncclGetErrorString);
  GRIDLOOM_LOAD(get_unique_id, ncclGetUniqueId);
  GRIDLOOM_LOAD(init_rank, ncclCommInitRank);
  GRIDLOOM_LOAD(group_start, ncclGroupStart);
  GRIDLOOM_LOAD(group_end, ncclGroupEnd);
  GRIDLOOM_LOAD(send, ncclSend);
  GRIDLOOM_LOAD(receive, ncclRecv);
};

/// Throws `unsupported` if no library is found.
inline const Api& api() {
  static const Api loaded;
  return loaded;
}

inline void check(ncclResult_t code, const char* call) {
  if (code == ncclSuccess) return;
  fail(ErrorKind::system, "{} failed: {}; NCCL_DEBUG=WARN says more", call,
       api().error_string(code));
}

}  // namespace gridloom::transport::nccl
