#pragma once

#include <cstdint>

#include <gridloom/axes.hpp>

namespace gridloom::geometry {

/// Where a block of cells lies in a buffer: cell `i` of the block is element
/// `offset + Σ i[a] * strides[a]`. Strides are positive.
struct View {
  std::int64_t offset = 0;
  Extents strides;
};

}  // namespace gridloom::geometry
