#include "api/ghost_region.hpp"

#include <algorithm>

#include "geometry/boxes.hpp"

namespace gridloom::detail {

geometry::GhostRegion ghost_region(const geometry::Placement& placement, const HaloOptions& options,
                                   group::Shared& shared) {
  const Extents& halo = placement.options().halo;
  const int count = halo.size();
  const auto periodic = geometry::per_axis("periodic", options.periodic, count, false);
  const auto sides = geometry::per_axis("sides", options.sides, count, Side::both);
  AxisList<int> axes = options.axes.empty() ? geometry::natural_order(count) : options.axes;
  geometry::check_distinct_axes("axes", axes, count);
  std::stable_sort(axes.begin(), axes.end());

  const Extents none = geometry::zeros(count);
  geometry::GhostRegion ghosts{none, none, options.span_ghosts ? halo : none, periodic,
                               options.faces_only};
  double images = 1;
  for (const int a : axes) {
    ghosts.low[a] = sides[a] != Side::high ? halo[a] : 0;
    ghosts.high[a] = sides[a] != Side::low ? halo[a] : 0;
    ghosts.span[a] = 0;
    const std::int64_t laps = halo[a] / placement.decomposition().extents()[a];
    if (periodic[a]) images *= static_cast<double>(2 * laps + 3);
  }
  if (images > 1e6) {
    refuse("halo = {} wraps around the array more than a million times", to_string(halo));
  }
  shared.add("periodic", to_string(periodic));
  shared.add("axes", to_string(axes));
  shared.add("sides", to_string(sides));
  shared.add("faces_only", options.faces_only);
  shared.add("span_ghosts", options.span_ghosts);
  return ghosts;
}

}  // namespace gridloom::detail
