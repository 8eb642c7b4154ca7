#include "geometry/cost.hpp"

#include <algorithm>

namespace gridloom::geometry {

Speeds default_speeds(Memory memory, int ranks_per_node) {
  if (memory == Memory::device) {
    return {.transform = 1300e9,
            .copy = 1450e9,
            .link = 370e9,
            .network = 50e9,
            .call_seconds = 8e-6,
            .peer_seconds = 0.07e-6,
            .launch_seconds = 3e-6,
            .message_seconds = 5e-6};
  }
  return {.transform = 6e9,
          .copy = 10e9,
          .link = 10e9,
          .network = 25e9 / ranks_per_node,
          .call_seconds = 2e-6,
          .peer_seconds = 0.2e-6,
          .message_seconds = 2e-6};
}

// Passes over memory, the network and the host's calls overlap, so the slowest of the three counts.
// But nothing is sent while the first slice is transformed, or transformed while the last is sent.
double cost(const Counts& counts, const Speeds& speeds) {
  const double transforming =
      std::max(counts.transformed_bytes / speeds.transform, counts.stored_bytes / speeds.link);
  const double packed_and_unpacked = (counts.packs ? 2 : 1) * counts.network_bytes;
  const double copying =
      (counts.own_bytes + packed_and_unpacked) / speeds.copy + counts.direct_bytes / speeds.link;
  const double sending = std::max(
      counts.network_bytes / speeds.network,
      counts.launches * speeds.launch_seconds + counts.host_messages * speeds.message_seconds);
  const double each_slice = speeds.call_seconds + counts.direct_peers * speeds.peer_seconds;
  const double busy = transforming + copying;
  const double unhidden = transforming > 0 ? std::min(busy, sending) / counts.slices : 0;
  return counts.slices * each_slice + std::max(busy, sending) + unhidden;
}

}  // namespace gridloom::geometry
