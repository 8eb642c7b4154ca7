#include "geometry/process_grid.hpp"

#include <algorithm>
#include <utility>
#include <vector>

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

/// The share of ranks that own nothing, and then an estimate of the time, over all pencils.
std::pair<double, double> cost(const Extents& extents, const AxisList<int>& grid) {
  constexpr double cells_per_message = 4096;  // What one more peer costs, in cells moved.
  double idle = 0;
  double time = 0;
  for (int along = 0; along < extents.size(); ++along) {
    const AxisList<int> parts = pencil_parts(grid, along);
    double busy = 1;
    double largest = 1;
    for (int a = 0; a < extents.size(); ++a) {
      busy *= std::min(1.0, static_cast<double>(extents[a]) / parts[a]);
      largest *= static_cast<double>(divide_up(extents[a], parts[a]));
    }
    idle += 1 - busy;
    time += largest;
    if (along < grid.size()) {  // The transpose to the next axis stays within grid[along] ranks.
      time += largest * (1 - 1.0 / grid[along]) + cells_per_message * (grid[along] - 1);
    }
  }
  return {idle, time};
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

AxisList<int> choose_process_grid(const Extents& extents, int ranks) {
  const std::vector<AxisList<int>> grids = all_process_grids(extents.size(), ranks);
  return *std::min_element(grids.begin(), grids.end(), [&](const auto& a, const auto& b) {
    return cost(extents, a) < cost(extents, b);
  });
}

}  // namespace gridloom::geometry
