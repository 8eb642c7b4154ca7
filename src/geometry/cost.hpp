// A model of the time that a step takes. docs/plan.md compares it with measurements.
#pragma once

#include <gridloom/options.hpp>

namespace gridloom::geometry {

/// What a machine gives one rank, in bytes a second and in seconds.
struct Speeds {
  double transform = 0;  ///< Along one axis, from memory and back.
  double copy = 0;       ///< Within the rank's own memory.
  double link = 0;       ///< Into a mapped peer's memory.
  double network = 0;    ///< To another node.

  double call_seconds = 0;     ///< Once for each slice.
  double peer_seconds = 0;     ///< For each mapped peer.
  double launch_seconds = 0;   ///< For each operation that the network route puts into a stream.
  double message_seconds = 0;  ///< For each message that the host sends.
};

/// An H100 with NVLink and an NDR adapter of its own, or a core with its share of one HDR adapter.
Speeds default_speeds(Memory memory, int ranks_per_node);

/// One rank's part in a step.
struct Counts {
  double transformed_bytes = 0;  ///< Once for each axis.
  double own_bytes = 0;
  double direct_bytes = 0;
  double stored_bytes = 0;  ///< What the transforms themselves write to mapped peers.
  double network_bytes = 0;
  double direct_peers = 0;
  double launches = 0;
  double host_messages = 0;
  double slices = 1;
  bool packs = true;  ///< Otherwise the transforms themselves store the messages.
};

/// In seconds.
double cost(const Counts& counts, const Speeds& speeds);

}  // namespace gridloom::geometry
