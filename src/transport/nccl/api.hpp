#pragma once

#include "support/fail.hpp"
#include "transport/nccl/abi.hpp"
#include "transport/nccl/finder.hpp"

namespace gridloom::transport::nccl {

/// NCCL or RCCL, loaded at run time.
struct Api {
  const SharedLibrary& library = find();

  abi::GetVersion* version = library.require<abi::GetVersion>("ncclGetVersion");
  abi::GetErrorString* error_string = library.require<abi::GetErrorString>("ncclGetErrorString");
  abi::GetUniqueId* get_unique_id = library.require<abi::GetUniqueId>("ncclGetUniqueId");
  abi::CommInitRank* init_rank = library.require<abi::CommInitRank>("ncclCommInitRank");
  abi::CommGetAsyncError* get_error =
      library.require<abi::CommGetAsyncError>("ncclCommGetAsyncError");
  abi::CommAbort* abort = library.require<abi::CommAbort>("ncclCommAbort");
  abi::Group* group_start = library.require<abi::Group>("ncclGroupStart");
  abi::Group* group_end = library.require<abi::Group>("ncclGroupEnd");
  abi::Send* send = library.require<abi::Send>("ncclSend");
  abi::Receive* receive = library.require<abi::Receive>("ncclRecv");
};

/// Throws `unsupported` if no library is found.
inline const Api& api() {
  static const Api loaded;
  return loaded;
}

inline void check(abi::Result code, const char* call) {
  if (code == abi::success) return;
  fail(ErrorKind::system, "{} failed: {}; NCCL_DEBUG=WARN says more", call,
       api().error_string(code));
}

}  // namespace gridloom::transport::nccl
