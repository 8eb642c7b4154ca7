#pragma once

#include <vector>

#include <gridloom/axes.hpp>

namespace gridloom::geometry {

/// Refuses a process grid that does not suit `axes` axes and `ranks` ranks.
void check_process_grid(const AxisList<int>& process_grid, int axes, int ranks);

/// The parts of each axis for the pencils along `axis` on a process grid.
AxisList<int> pencil_parts(const AxisList<int>& process_grid, int axis);

/// Where a job's ranks are.
struct Topology {
  int ranks = 1;
  int ranks_per_node = ranks;  ///< Each run of that many is a node.
  bool is_column_major = false;
};

/// Every process grid for pencils of `extents`: those with the fewest empty ranks first, and then
/// by their cost. The order is the same for any memory, transport and element, so that contexts on
/// the same ranks agree.
std::vector<AxisList<int>> process_grids_by_cost(const Extents& extents, const Topology& topology);

inline AxisList<int> choose_process_grid(const Extents& extents, const Topology& topology) {
  return process_grids_by_cost(extents, topology).front();
}

}  // namespace gridloom::geometry
