// What a rank sends and receives. It is plain data, and knows no rank's memory.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <gridloom/box.hpp>
#include <gridloom/options.hpp>
#include <gridloom/walls.hpp>

#include "geometry/decomposition.hpp"

namespace gridloom::geometry {

/// A block that moves. The two boxes differ only across a periodic boundary.
struct Overlap {
  Box from;  ///< In the sender's global coordinates.
  Box to;    ///< In the receiver's.

  friend bool operator==(const Overlap&, const Overlap&) = default;
};

/// Everything between this rank and one peer, which may be itself. The peer's `receives` are this
/// rank's `sends`, in the same order.
struct PeerOverlap {
  int peer = 0;
  std::vector<Overlap> sends;
  std::vector<Overlap> receives;
};

/// Links start at the rank itself and go round, so that ranks do not all begin with one peer.
using Overlaps = std::vector<PeerOverlap>;

Overlaps transpose_overlaps(const Decomposition& from, const Decomposition& to, int rank);

/// Which ghosts a halo exchange fills. All lists have one entry for each axis.
struct GhostRegion {
  Extents low;   ///< Widths to fill below the owned cells.
  Extents high;  ///< And above.
  Extents span;  ///< How far blocks extend over the ghosts of axes that are not exchanged.
  AxisList<bool> periodic;
  bool faces_only = false;
  Walls walls{};  ///< Empty if no wall has a rule.
};

Overlaps halo_overlaps(const Decomposition& decomposition, const GhostRegion& ghosts, int rank);

/// Every block goes the other way.
Overlaps reversed(Overlaps overlaps);

std::string describe(const PeerOverlap& shared);

}  // namespace gridloom::geometry
