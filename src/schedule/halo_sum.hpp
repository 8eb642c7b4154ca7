#pragma once

#include "schedule/machine.hpp"
#include "schedule/schedule.hpp"

namespace gridloom::schedule {

/// A halo exchange the other way round. Peers' ghosts are always buffered, and the owner adds them
/// once all are in: first its own, and then by peer, in the order of the overlaps. So neither the
/// routes nor the order of arrival change a bit. The model is tests/model/halo_sum.pml.
Schedule halo_sum_schedule(const geometry::Placement& placement,
                           const geometry::GhostRegion& ghosts, detail::Element element,
                           const Machine& machine);

}  // namespace gridloom::schedule
