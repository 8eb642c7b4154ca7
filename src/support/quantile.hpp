#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

namespace gridloom {

/// The value that `fraction` of `sorted` lies below, interpolated. `sorted` is not empty.
inline double quantile(const std::vector<double>& sorted, double fraction) {
  const double position = fraction * static_cast<double>(sorted.size() - 1);
  const auto below = static_cast<std::size_t>(position);
  const std::size_t above = std::min(below + 1, sorted.size() - 1);
  return std::lerp(sorted[below], sorted[above], position - std::floor(position));
}

}  // namespace gridloom
