// The two ways in which NVSHMEM carries a plan's messages. Both rely only on `Promises`.
#pragma once

#include <memory>

#include "transport/nvshmem/environment.hpp"
#include "transport/nvshmem/estate.hpp"
#include "transport/transport.hpp"

namespace gridloom::transport::nvshmem {

/// What a context knows of the way to its peers.
struct Network {
  Promises promises;
  /// Whether this rank's kernels see the network's writes only after a flush.
  bool needs_flush = false;
  /// In the heap. Its first word takes signals that nobody waits for.
  std::shared_ptr<std::byte> spare;
};

std::unique_ptr<Remote> make_remote(const Network& network, const RemoteSpec& spec);

/// Barrier mode. `arrivals` is a zeroed word in the heap, which only a network whose quiet does not
/// land puts needs.
std::unique_ptr<Convoy> make_convoy(const Network& network, const ConvoySpec& spec,
                                    std::shared_ptr<Team> team,
                                    std::shared_ptr<std::byte> arrivals);

}  // namespace gridloom::transport::nvshmem
