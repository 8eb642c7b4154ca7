#pragma once

#include <cstdint>

#include <gridloom/axes.hpp>

namespace gridloom::geometry {

/// Where a block of cells lies in a buffer: cell `i` of the block is element
/// `offset + Σ i[a] * strides[a]`. Strides are positive.
struct View {
  std::int64_t offset = 0;
  Extents strides;

  /// The view of the part of the block that starts at its cell `corner`.
  [[nodiscard]] View at(const Extents& corner) const {
    View part = *this;
    for (int a = 0; a < strides.size(); ++a) part.offset += corner[a] * strides[a];
    return part;
  }
};

/// A block of `extents` with no gaps, in memory order `order`.
inline View dense_view(const Extents& extents, const Order& order, std::int64_t offset = 0) {
  View view{offset, extents};
  std::int64_t stride = 1;
  for (const int axis : order) {
    view.strides[axis] = stride;
    stride *= extents[axis];
  }
  return view;
}

/// How many elements a buffer needs to hold a block of `extents` in `view`.
inline std::int64_t reach(const Extents& extents, const View& view) {
  std::int64_t last = view.offset;
  for (int a = 0; a < extents.size(); ++a) {
    if (extents[a] == 0) return 0;
    last += (extents[a] - 1) * view.strides[a];
  }
  return last + 1;
}

/// How many cells from the start of a block lie side by side in `view`, taken in `order`.
inline std::int64_t dense_cells(const Extents& extents, const Order& order, const View& view) {
  std::int64_t cells = 1;
  for (const int axis : order) {
    if (extents[axis] > 1 && view.strides[axis] != cells) break;
    cells *= extents[axis];
  }
  return cells;
}

}  // namespace gridloom::geometry
