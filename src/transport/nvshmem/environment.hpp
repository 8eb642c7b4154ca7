// What NVSHMEM's settings imply. It has no call that tells, so they are read as it reads them.
#pragma once

#include <cstdint>
#include <string>

#include "transport/nvshmem/finder.hpp"

namespace gridloom::transport::nvshmem {

/// What holds between ranks that NVSHMEM does not map. By default nothing does.
struct Promises {
  /// The signal of a non-blocking put follows its data. Only the blocking put has a fence, so this
  /// takes one InfiniBand queue pair.
  bool orders_posts = false;
  /// After a quiet or a barrier, puts have landed. On libfabric they may only have been sent.
  bool quiet_lands = false;
  /// A barrier, and a wait on a plain word, flush the GPU as the driver's call would. A wait on a
  /// signal only polls.
  bool flushes = false;
};

struct Environment {
  std::string remote_transport;  ///< In lower case.
  Promises promises;

  bool heap_is_fixed = false;
  std::int64_t granule_bytes = 0;
  std::int64_t most_heap_bytes = 0;
};

Environment read_environment(Version version);

}  // namespace gridloom::transport::nvshmem
