#pragma once

#include <cstdint>

#include <gridloom/axes.hpp>

namespace gridloom {

/// The cells `g` with `lo[a] <= g[a] < hi[a]` on every axis.
struct Box {
  Extents lo{};
  Extents hi{};

  [[nodiscard]] constexpr int axes() const { return lo.size(); }

  [[nodiscard]] constexpr std::int64_t extent(int axis) const {
    return hi[axis] > lo[axis] ? hi[axis] - lo[axis] : 0;
  }

  [[nodiscard]] constexpr Extents extents() const {
    Extents all;
    for (int a = 0; a < axes(); ++a) all.push_back(extent(a));
    return all;
  }

  [[nodiscard]] constexpr std::int64_t volume() const {
    std::int64_t cells = axes() > 0 ? 1 : 0;
    for (int a = 0; a < axes(); ++a) cells *= extent(a);
    return cells;
  }

  [[nodiscard]] constexpr bool empty() const { return volume() == 0; }

  [[nodiscard]] constexpr bool contains(const Extents& cell) const {
    for (int a = 0; a < axes(); ++a) {
      if (cell[a] < lo[a] || cell[a] >= hi[a]) return false;
    }
    return true;
  }

  friend constexpr bool operator==(const Box&, const Box&) = default;
};

/// Calls `visit(const Extents& cell)` for every cell of `box`, axis 0 fastest.
template <class Visit>
void for_each_cell(const Box& box, Visit&& visit) {
  if (box.empty()) return;
  Extents cell = box.lo;
  for (int a = 0; a < box.axes();) {
    visit(static_cast<const Extents&>(cell));
    for (a = 0; a < box.axes() && ++cell[a] == box.hi[a]; ++a) cell[a] = box.lo[a];
  }
}

}  // namespace gridloom
