#pragma once

#include <array>
#include <cstdint>

#include <gridloom/axes.hpp>

#include "geometry/view.hpp"

namespace gridloom::kernels {

/// One strided, possibly permuting, copy of a block. The cells read and the cells written are
/// disjoint, though they may interleave in one buffer.
struct Shape {
  Extents extents;
  geometry::View from;
  geometry::View to;
  std::int64_t element_bytes = 0;
  int field = -1;  ///< As in a schedule's Transfer.

  [[nodiscard]] std::int64_t bytes() const {
    std::int64_t total = element_bytes;
    for (const std::int64_t extent : extents) total *= extent;
    return total;
  }
};

/// A shape reduced to its fewest loops, counted in bytes: runs that are contiguous on both sides,
/// inside loops that are sorted by destination stride, smallest first.
struct Loops {
  struct Loop {
    std::int64_t count = 1;
    std::int64_t from_stride = 0;
    std::int64_t to_stride = 0;
  };

  std::int64_t run_bytes = 0;
  int depth = 0;
  std::array<Loop, max_axes> loops{};
  std::int64_t from_offset = 0;
  std::int64_t to_offset = 0;
};

/// Drops axes of length 1, and merges neighbours that are contiguous on both sides.
Loops reduce(const Shape& shape);
Loops reduce(const Loops& unsorted);

}  // namespace gridloom::kernels
