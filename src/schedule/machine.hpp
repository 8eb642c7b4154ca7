// All that a schedule depends on besides its problem.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include <gridloom/options.hpp>

#include "geometry/process_grid.hpp"

namespace gridloom::schedule {

/// What a transport can do.
struct Abilities {
  /// Whether the host drives every transfer. If so, plans use a Channel, and a GPU call blocks.
  bool needs_host = true;
  /// Whether it has an RmaChannel. Without the host, plans in signal mode use that.
  bool one_sided = false;
  /// Whether data behind a signal is visible to kernels only after RmaChannel::acquire.
  bool needs_acquire = false;
  /// Whether messages may start and end anywhere in the context's memory, not just in slots.
  bool any_address = false;
  /// The message size that suits it.
  std::int64_t chunk_bytes = 0;
};

/// The ways to drive a network.
enum class Drive {
  polled,     ///< By the host, through a few slots that all peers share.
  signalled,  ///< In stream order, by puts with signals between each pair of peers.
  lockstep,   ///< In stream order, by rounds that the ranks make together.
};

/// But for `mapped`, it is the same on all ranks.
struct Machine {
  /// What slices are chosen for. Where ranks are placed otherwise, that costs only speed.
  geometry::Topology topology;
  /// The ranks on the direct route. They rise, and include this one.
  std::vector<int> mapped;
  Memory memory = Memory::host;
  Sync sync = Sync::signal;
  Abilities transport;
  std::int64_t asked_chunk_bytes = 0;  ///< Or 0.

  [[nodiscard]] bool maps(int rank) const { return std::ranges::binary_search(mapped, rank); }

  [[nodiscard]] Drive drive() const {
    if (transport.needs_host) return Drive::polled;
    return transport.one_sided && sync == Sync::signal ? Drive::signalled : Drive::lockstep;
  }
};

}  // namespace gridloom::schedule
