// Smaller grids that are taken from a field: coarse ones, planes and means.
#pragma once

#include <cstddef>
#include <vector>

#include "decomposition.hpp"
#include "exchanges.hpp"
#include "files.hpp"

namespace gridloom::decomp2d {

/// Every `skip`-th cell of `fine`, starting with the first cell or else with the `skip`-th.
Grid coarse_grid(const Grid& fine, const Triple& skip, bool from_first);

/// This rank's cells of `grid`, as a section of its share of the fine grid. Not collective.
Field sampled(const Decomposition& decomposition, const Field& fine, const Grid& grid, int pencil);

/// The cells of `whole` at `index` along `axis`. Not collective.
Record plane_at(const Decomposition& decomposition, const Record& whole, int axis, int index);

/// Collective. The mean of a real field along `axis`, as a plane that lies in `memory`. One rank
/// adds up each line, so its bits are the same on any process grid.
Record mean_along(const Decomposition& decomposition, Exchanges& exchanges, const Record& whole,
                  int axis, std::vector<std::byte>& memory);

}  // namespace gridloom::decomp2d
