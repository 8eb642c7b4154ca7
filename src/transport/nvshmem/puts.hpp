// The two ways in which NVSHMEM carries a plan's messages. Both rely only on `Promises`.
#pragma once

#include <memory>

#include "transport/nvshmem/environment.hpp"
#include "transport/nvshmem/resources.hpp"
#include "transport/transport.hpp"

namespace gridloom::transport::nvshmem {

/// What a context knows of the way to its peers.
struct Network {
  Promises promises;
  /// Whether this rank's kernels see the network's writes only after a flush.
  bool needs_flush = false;
  /// In the heap. Its value never matters.
  std::shared_ptr<std::byte> spare;
};

// `count` is a zeroed word in the heap if the network's quiet does not land puts, and else null.

std::unique_ptr<RmaChannel> make_rma_channel(const Network& network, const RmaChannelSpec& spec,
                                             std::shared_ptr<std::byte> count);

/// Barrier mode.
std::unique_ptr<GroupedChannel> make_grouped_channel(const Network& network,
                                                     const GroupedChannelSpec& spec,
                                                     std::shared_ptr<Team> team,
                                                     std::shared_ptr<std::byte> count);

}  // namespace gridloom::transport::nvshmem
