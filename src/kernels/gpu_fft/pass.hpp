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

/// The strips between two passes, if there are any. They cut the rows along axis 0.
struct Strips {
  std::int64_t cells = 0;   ///< Of a row, in each. It is a power of 2.
  std::int64_t stride = 0;  ///< From one to the next.
};

struct PassRequest {
  const LinePlan* lines;
  int axis;
  PerAxis extents;  ///< Of the results.
  PerAxis batch;
  std::int64_t source_offset;
  PerAxis source_strides;
  std::int64_t source_length;  ///< Of a line, in cells.
  bool reads_ring;
  Strips strips;
  std::vector<Owned> owned{};
  bool multiplies_source = false;
  Product product{};  ///< But for its multiplier.

  [[nodiscard]] bool reads_strips() const { return reads_ring && strips.cells > 0; }
  [[nodiscard]] bool writes_strips() const { return !reads_ring && strips.cells > 0; }
  [[nodiscard]] std::int64_t blocks() const {
    return writes_strips() ? strips.cells : std::ssize(owned);
  }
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

/// The lines of a tile that reads or writes strips. Two such tiles meet in a sector or more, even
/// if that leaves one block on a multiprocessor.
std::int64_t lines_for_strips(const LinePlan& plan, const TileLimits& limits);

/// Fills in all but its factor and whether it writes the ring.
Pass plan_pass(const PassRequest& request, const TileLimits& limits, Tables& tables);

/// The part of that which says where its results go.
void add_blocks(Pass& pass, const PassRequest& request, Tables& tables);

/// Refuses a number of `what` that kernels cannot count.
std::uint32_t narrowed(std::int64_t value, const char* what);

}  // namespace gridloom::kernels::gpu_fft
