#pragma once

#include <gridloom/halo.hpp>

#include "geometry/overlaps.hpp"
#include "geometry/placement.hpp"
#include "group/agreement.hpp"

namespace gridloom::detail {

/// Options for ghosts, checked, with one entry in each list for each axis.
class GhostOptions {
 public:
  /// Refuses options that are wrong, and adds the rest to `shared`. Along each axis, some layout
  /// stores `stored` layers, and none stores more.
  GhostOptions(const HaloOptions& options, const Extents& stored, std::size_t layouts,
               group::Shared& shared);

  /// The ghosts of layout `index`, whose axes are `axes` of the options'. Refuses walls that its
  /// elements are no numbers for.
  [[nodiscard]] geometry::GhostRegion region(std::size_t index,
                                             const geometry::Placement& placement,
                                             const AxisList<int>& axes, Element element) const;

 private:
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
                                   group::Shared& shared, Element element = 1);

}  // namespace gridloom::detail
