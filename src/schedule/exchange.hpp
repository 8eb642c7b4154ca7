// Turns overlaps into transfers. A schedule first takes its peers to be padded as this rank is, and
// `connect` puts that right.
#pragma once

#include <map>

#include "schedule/machine.hpp"
#include "schedule/schedule.hpp"

namespace gridloom::schedule {

/// One step that copies `overlaps`.
Schedule copy_schedule(const geometry::Placement& from, const geometry::Placement& to,
                       geometry::Overlaps overlaps, std::int64_t element_bytes,
                       const Machine& machine);

Schedule transpose_schedule(const geometry::Placement& from, const geometry::Placement& to,
                            std::int64_t element_bytes, const Machine& machine);

Schedule halo_schedule(const geometry::Placement& placement, const geometry::GhostRegion& ghosts,
                       detail::Element element, const Machine& machine);

/// A slice of `step` that moves `overlaps`, from the source as it is stored.
Slice make_slice(const Step& step, const geometry::Overlaps& overlaps, const Machine& machine);

/// What a rank tells one peer at planning.
struct PeerInfo {
  Extents input_padding;  ///< Of the forward schedule.
  Extents output_padding;
  std::int64_t buffer_start = 0;
  PeerIndices indices;  ///< As the rank that tells sees them.
};

/// By peer, what this rank tells it. Only `mine_there` is left open.
std::map<int, PeerInfo> infos_for_peers(const std::vector<const Schedule*>& schedules);

/// Fills in the peers' ends of all transfers, from what they have told this rank.
void connect(Schedule& schedule, const std::map<int, PeerInfo>& told);

/// A transpose or a halo exchange, with this rank's ends stored as `from` and `to` say. Its
/// messages are cut as before, so peers need not hear of it.
Schedule restrided(Schedule planned, const geometry::Placement& from,
                   const geometry::Placement& to);

}  // namespace gridloom::schedule
