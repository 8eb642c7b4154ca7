// How one pass is cut into tiles, and how a block's threads share one.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "kernels/gpu_fft/line_plan.hpp"

namespace gridloom::kernels::gpu_fft {

/// By the axes of a launch.
using PerAxis = std::array<std::int64_t, most_axes>;

/// Some of a pass's results, counted from its first cell, and where they go.
struct Owned {
  PerAxis lo;
  PerAxis hi;
  std::int64_t offset;  ///< Where the pass's first cell would lie.
  PerAxis strides;
  int target;
  std::int64_t padding = 0;  ///< The cells after its piece of each line that fill a sector.
};

struct PassRequest {
  const LinePlan* lines;
  int axis;
  PerAxis extents;  ///< Of the results.
  PerAxis batch;
  std::int64_t source_offset;
  PerAxis source_strides;
  std::int64_t source_length;  ///< Of a line, in cells.
  std::vector<Owned> owned;
  bool multiplies_source = false;
  Product product{};  ///< But for its multiplier.
};

/// The GPU, and what the pass may use of it.
struct TileLimits {
  int real_bytes;
  std::int64_t wanted_bytes;  ///< A tile is larger where its rows in memory would be too short.
  bool is_small;
  std::int64_t most_bytes;  ///< Of its points.

  /// For its BlockLines, unless a single line needs more.
  static constexpr std::int64_t block_lines_bytes = 2 * kib;
};

/// Fills in all but its factor and its part in the ring.
Pass plan_pass(const PassRequest& request, const TileLimits& limits, Tables& tables);

/// The part of that which says where its results go.
void add_blocks(Pass& pass, const PassRequest& request, Tables& tables);

/// Refuses a number of `what` that kernels cannot count.
std::uint32_t narrowed(std::int64_t value, const char* what);

}  // namespace gridloom::kernels::gpu_fft
