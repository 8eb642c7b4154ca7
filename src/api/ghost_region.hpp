#pragma once

#include <gridloom/halo.hpp>

#include "geometry/overlaps.hpp"
#include "geometry/placement.hpp"
#include "group/agreement.hpp"

namespace gridloom::detail {

/// The ghosts that `options` ask for. Refuses options that are wrong, and adds the rest to
/// `shared`.
geometry::GhostRegion ghost_region(const geometry::Placement& placement, const HaloOptions& options,
                                   group::Shared& shared);

}  // namespace gridloom::detail
