#include "geometry/cost.hpp"

#include <algorithm>

namespace gridloom::geometry {

Speeds default_speeds(Memory memory, int ranks_per_node) {
  if (memory == Memory::device) {
    return {.copy = 1450e9,
            .link = 370e9,
            .network = 50e9,
            .call_seconds = 8e-6,
            .peer_seconds = 0.07e-6,
            .launch_seconds = 3e-6,
            .message_seconds = 5e-6};
  }
  return {.copy = 10e9,
          .link = 10e9,
          .network = 25e9 / ranks_per_node,
          .call_seconds = 2e-6,
          .peer_seconds = 0.2e-6,
          .message_seconds = 2e-6};
}

// Copying, the network and the host's calls overlap, so the slowest of the three counts.
double cost(const Counts& counts, const Speeds& speeds) {
  const double packed_and_unpacked = 2 * counts.network_bytes;
  const double copying =
      (counts.own_bytes + packed_and_unpacked) / speeds.copy + counts.direct_bytes / speeds.link;
  const double sending = counts.network_bytes / speeds.network;
  const double calling =
      counts.launches * speeds.launch_seconds + counts.host_messages * speeds.message_seconds;
  return speeds.call_seconds + counts.direct_peers * speeds.peer_seconds +
         std::max({copying, sending, calling});
}

}  // namespace gridloom::geometry
