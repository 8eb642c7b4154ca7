// What a rank sends and receives. A schedule is plain data: it knows no rank's memory.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <gridloom/box.hpp>
#include <gridloom/options.hpp>

#include "geometry/decomposition.hpp"

namespace gridloom::geometry {

/// A block that moves. The two boxes differ only across a periodic boundary.
struct Piece {
  Box from;  ///< In the sender's global coordinates.
  Box to;    ///< In the receiver's.

  friend bool operator==(const Piece&, const Piece&) = default;
};

/// Everything between this rank and one peer, which may be itself. The peer's `receives` are this
/// rank's `sends`, in the same order.
struct Link {
  int peer = 0;
  std::vector<Piece> sends;
  std::vector<Piece> receives;
};

/// Links start at the rank itself and go round, so that ranks do not all begin with one peer.
using Schedule = std::vector<Link>;

Schedule transpose_schedule(const Decomposition& from, const Decomposition& to, int rank);

/// Which ghosts a halo exchange fills. All lists have one entry for each axis.
struct GhostRegion {
  Extents low;   ///< Widths to fill below the owned cells.
  Extents high;  ///< And above.
  Extents span;  ///< How far blocks extend over the ghosts of axes that are not exchanged.
  AxisList<bool> periodic;
  bool faces_only = false;
};

Schedule halo_schedule(const Decomposition& decomposition, const GhostRegion& ghosts, int rank);

std::string describe(const Link& link);

}  // namespace gridloom::geometry
