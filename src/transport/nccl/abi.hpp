// The part of NCCL's binary interface that the transport uses. RCCL has the same one, so neither
// library's headers are needed.
#pragma once

#include <cstddef>

namespace gridloom::transport::nccl::abi {

struct Comm;

struct UniqueId {
  char bytes[128];
};

using Result = int;
inline constexpr Result success = 0;
inline constexpr Result in_progress = 7;

/// The datatype of every message.
inline constexpr int uint8 = 1;

using GetVersion = Result(int* version);
using GetErrorString = const char*(Result code);
using GetUniqueId = Result(UniqueId* id);
using CommInitRank = Result(Comm** comm, int ranks, UniqueId id, int rank);
using CommGetAsyncError = Result(Comm* comm, Result* error);
using CommAbort = Result(Comm* comm);
using Group = Result();
using Send = Result(const void* from, std::size_t count, int type, int peer, Comm*, void* stream);
using Receive = Result(void* to, std::size_t count, int type, int peer, Comm*, void* stream);

}  // namespace gridloom::transport::nccl::abi
