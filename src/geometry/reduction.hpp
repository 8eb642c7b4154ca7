// Where the partial results of a reduction go.
#pragma once

#include "geometry/placement.hpp"

namespace gridloom::geometry {

/// In all three, a rank has its own range of the axes that are kept, with no ghosts. Unlike other
/// placements, they give several ranks the same cells.
///
/// A transpose from `sent` to `received` brings each rank the partial results of all that share its
/// range. The first reduced axis, which is the slowest in memory, keeps those apart. Between uneven
/// boxes it may have places that no rank fills.
struct Reduction {
  Placement sent;
  Placement received;
  Placement result;
  std::int64_t sets = 0;  ///< The extent of that axis.
};

/// At least one axis is reduced.
Reduction reduction_of(const Placement& field, const AxisList<bool>& is_reduced);

}  // namespace gridloom::geometry
