#pragma once

#include <vector>

#include <gridloom/axes.hpp>

namespace gridloom::geometry {

/// Refuses a process grid that does not suit `axes` axes and `ranks` ranks.
void check_process_grid(const AxisList<int>& process_grid, int axes, int ranks);

/// The parts of each axis for the pencils along `axis` on a process grid.
AxisList<int> pencil_parts(const AxisList<int>& process_grid, int axis);

/// Every process grid for `axes` axes and `ranks` ranks, smaller first entries first.
std::vector<AxisList<int>> all_process_grids(int axes, int ranks);

/// A process grid for pencils of `extents`: as few empty ranks as can be, then the least to send.
AxisList<int> choose_process_grid(const Extents& extents, int ranks);

}  // namespace gridloom::geometry
