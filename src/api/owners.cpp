// Which rank owns a cell.
#include <gridloom/layout.hpp>

#include <algorithm>

#include "api/access.hpp"
#include "device/runtime.hpp"
#include "geometry/boxes.hpp"
#include "geometry/owner_tree.hpp"

namespace gridloom {

int Layout::owner_of(const Extents& cell) const {
  if (cell.size() != axes()) {
    refuse("Layout::owner_of on rank {}: cell = {} must have {} axes",
           detail::Access::placement(*this).rank(), to_string(cell), axes());
  }
  return owners_of({cell.begin(), cell.end()})[0];
}

std::vector<int> Layout::owners_of(std::span<const std::int64_t> cells) const {
  const geometry::Placement& placement = detail::Access::placement(*this);
  return on_behalf_of("Layout::owner_of", placement.rank(), [&] {
    if (cells.size() % axes() != 0) {
      refuse("cells has {} numbers, but each cell needs {}", cells.size(), axes());
    }
    if (!cells.empty() && device::locate(cells.data()).kind == device::Location::device) {
      refuse("cells must be in host memory");
    }
    const Box grid = geometry::whole(extents());
    geometry::OwnerTree others(placement.decomposition());
    std::vector<int> ranks(cells.size() / axes(), placement.rank());
    Extents cell = grid.lo;
    for (std::size_t i = 0; i < ranks.size(); ++i) {
      std::copy_n(&cells[i * axes()], axes(), cell.begin());
      if (box_.contains(cell)) continue;
      if (!grid.contains(cell)) {
        refuse("cells[{}] = {} lies outside extents = {}", i, to_string(cell), to_string(grid.hi));
      }
      ranks[i] = others.owner_of(cell);
    }
    return ranks;
  });
}

}  // namespace gridloom
