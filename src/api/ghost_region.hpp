#pragma once

#include <span>
#include <vector>

#include <gridloom/halo.hpp>

#include "geometry/overlaps.hpp"
#include "geometry/placement.hpp"
#include "group/agreement.hpp"

namespace gridloom::detail {

/// The options of a halo exchange, checked, with one entry in each list for each axis.
///
/// For sections, those are the axes of their root, or their own if all have the same. The lengths
/// of the lists tell which. If none does, a single layout goes by its own.
class GhostOptions {
 public:
  /// Refuses options that are wrong, and adds the rest to `shared`. The layouts share a root.
  GhostOptions(const HaloOptions& options, std::span<const geometry::Placement> layouts,
               group::Shared& shared);

  /// The ghosts of layout `index`. Refuses walls that need numbers, if its elements are none.
  [[nodiscard]] geometry::GhostRegion region(std::size_t index,
                                             const geometry::Placement& placement,
                                             Element element) const;

 private:
  std::vector<AxisList<int>> axes_;  ///< By layout, which of the options' axes it has.
  AxisList<bool> periodic_;
  AxisList<Side> sides_;
  AxisList<int> exchanged_;
  Extents width_;
  std::vector<Walls> walls_;  ///< By layout.
  bool faces_only_;
  bool span_ghosts_;
};

/// The ghosts that `options` ask for of a single layout.
geometry::GhostRegion ghost_region(const geometry::Placement& placement, const HaloOptions& options,
                                   group::Shared& shared, Element element = {1, Element::integer});

}  // namespace gridloom::detail
