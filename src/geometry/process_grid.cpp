#include "geometry/process_grid.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <utility>
#include <vector>

#include "geometry/cost.hpp"
#include "geometry/slots.hpp"
#include "support/fail.hpp"
#include "support/integer.hpp"
#include "support/text.hpp"

namespace gridloom::geometry {
namespace {

/// Rising.
std::vector<int> divisors(int number) {
  std::vector<int> all;
  for (int low = 1; low <= number / low; ++low) {
    if (number % low != 0) continue;
    all.push_back(low);
    if (low != number / low) all.push_back(number / low);
  }
  std::sort(all.begin(), all.end());
  return all;
}

/// Smaller first entries come first.
std::vector<AxisList<int>> all_process_grids(int axes, int ranks) {
  const int factors = axes - 1;
  std::vector<std::pair<AxisList<int>, int>> partial{{{}, ranks}};
  for (int f = 0; f < factors; ++f) {
    std::vector<std::pair<AxisList<int>, int>> longer;
    for (const auto& [grid, left] : partial) {
      for (const int factor : f + 1 < factors ? divisors(left) : std::vector{left}) {
        longer.emplace_back(grid, left / factor).first.push_back(factor);
      }
    }
    partial = std::move(longer);
  }
  std::vector<AxisList<int>> grids;
  grids.reserve(partial.size());
  for (const auto& entry : partial) grids.push_back(entry.first);
  return grids;
}

/// How many of the ranks along one `side` of the grid share a node, where the fewest do.
int fewest_on_a_node(const AxisList<int>& grid, int side, const Topology& topology) {
  if (topology.ranks_per_node >= topology.ranks) return grid[side];
  int stride = 1;
  for (int other = 0; other < grid.size(); ++other) {
    if (topology.is_column_major ? other < side : other > side) stride *= grid[other];
  }
  return std::max(1, std::gcd(stride * grid[side], topology.ranks_per_node) / stride);
}

/// Of a rank that shares `bytes` evenly among `ranks`, of which `on_node` are mapped, by puts.
Counts all_to_all(double bytes, int ranks, int on_node) {
  const double block = bytes / ranks;
  const int peers = ranks - on_node;
  Counts counts{.own_bytes = block,
                .direct_bytes = block * (on_node - 1),
                .network_bytes = block * peers,
                .direct_peers = on_node - 1.0};
  if (peers == 0) return counts;
  const auto sent = static_cast<std::int64_t>(std::min(counts.network_bytes, 0x1p60));
  const auto chunk = static_cast<double>(chunk_for(staging_budget, peers, sent));
  const auto rounds = static_cast<std::int64_t>(std::ceil(block / chunk));
  counts.launches = static_cast<double>(most_signalled_launches(peers, rounds, 2 * rounds * peers));
  return counts;
}

/// The share of ranks that own nothing, and then the time for a pass over each pencil of doubles
/// and a transpose to the next, on GPUs.
std::pair<double, double> rate(const Extents& extents, const AxisList<int>& grid,
                               const Topology& topology) {
  const Speeds speeds = default_speeds(Memory::device, topology.ranks_per_node);
  double idle = 0;
  double seconds = 0;
  for (int along = 0; along < extents.size(); ++along) {
    const AxisList<int> parts = pencil_parts(grid, along);
    double busy = 1;
    double largest = sizeof(double);
    for (int a = 0; a < extents.size(); ++a) {
      busy *= std::min(1.0, static_cast<double>(extents[a]) / parts[a]);
      largest *= static_cast<double>(divide_up(extents[a], parts[a]));
    }
    idle += 1 - busy;
    seconds += cost({.own_bytes = largest}, speeds);
    if (along == grid.size()) break;
    // The transpose to the next axis stays within grid[along] ranks.
    seconds +=
        cost(all_to_all(largest, grid[along], fewest_on_a_node(grid, along, topology)), speeds);
  }
  return {idle, seconds};
}

}  // namespace

void check_process_grid(const AxisList<int>& process_grid, int axes, int ranks) {
  if (axes == 1 && ranks > 1) {
    refuse("extents has one axis, which pencils cannot split over {} ranks; use Slabs", ranks);
  }
  if (process_grid.size() != axes - 1) {
    refuse("ranks = {} must have {} entries, one fewer than extents", to_string(process_grid),
           axes - 1);
  }
  double product = 1;
  for (const int factor : process_grid) product *= std::max(factor, 0);
  if (product != ranks) {
    refuse("ranks = {} must be positive and multiply to the context's {} ranks",
           to_string(process_grid), ranks);
  }
}

AxisList<int> pencil_parts(const AxisList<int>& process_grid, int axis) {
  AxisList<int> parts;
  for (int a = 0; a <= process_grid.size(); ++a) {
    parts.push_back(a == axis ? 1 : process_grid[a < axis ? a : a - 1]);
  }
  return parts;
}

std::vector<AxisList<int>> process_grids_by_cost(const Extents& extents, const Topology& topology) {
  std::vector<AxisList<int>> grids = all_process_grids(extents.size(), topology.ranks);
  std::multimap<std::pair<double, double>, AxisList<int>> ranking;
  for (const AxisList<int>& grid : grids) ranking.emplace(rate(extents, grid, topology), grid);
  std::ranges::transform(ranking, grids.begin(), [](const auto& entry) { return entry.second; });
  return grids;
}

}  // namespace gridloom::geometry
