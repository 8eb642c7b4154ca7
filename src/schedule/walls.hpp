#pragma once

#include <vector>

#include "geometry/overlaps.hpp"
#include "geometry/placement.hpp"
#include "schedule/sum.hpp"

namespace gridloom::schedule {

/// What fills this rank's ghosts beyond the walls, once the exchange has filled the others. Refuses
/// walls that mirror cells which the rank then does not hold.
///
/// Rules on several axes combine into one sum for each edge and corner, and so into one pass. Only
/// a second axis with `antireflect` opens another, since that would round differently from padding
/// one axis after another.
///
/// For a GPU, the first pass is cut so that all is early but what mirrors the cells of peers.
std::vector<SumPass> wall_sums(const geometry::Placement& placement,
                               const geometry::GhostRegion& ghosts, detail::Element element,
                               Memory memory);

}  // namespace gridloom::schedule
