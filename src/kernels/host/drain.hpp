#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "kernels/host/simd.hpp"
#include "kernels/host/tile_walk.hpp"

namespace gridloom::kernels {

/// Two buffers for transposed tiles: one is streamed out, a little at a time, while the other is
/// filled. Only whole lines are streamed, whatever a column's alignment: what a tile leaves of its
/// last line is carried over to the tile below. The ends of a column go through the cache.
class Drain {
 public:
  /// The largest tile. Source rows are long for the prefetchers, and columns are short enough for
  /// both buffers to stay in a second-level cache.
  static constexpr std::int64_t columns = 256;
  static constexpr std::int64_t column_bytes = 4 * line_bytes;

  /// The distance between a buffer's columns, each of which has its carried line before it. An odd
  /// count of lines spreads them over all cache sets.
  static constexpr std::int64_t pitch = line_bytes + column_bytes;

  /// Columns of the destination lie `stride` apart, and each is longer than a line.
  Drain(const Simd& simd, std::int64_t element_bytes, std::int64_t stride)
      : simd_(simd), element_bytes_(element_bytes), stride_(stride) {}

  /// Where the next tile's first column belongs.
  std::byte* vacant() { return buffers_[1 - full_] + line_bytes; }

  /// Finishes the last tile and takes on `tile`, which is now in `vacant()`.
  void start(const Tile& tile) {
    finish();
    full_ = 1 - full_;
    tile_ = tile;
    column_ = 0;
    credit_ = 0;
  }

  /// Writes about this many more cells.
  void advance(std::int64_t cells) {
    credit_ += cells;
    for (; credit_ >= tile_.rows && column_ < tile_.columns; credit_ -= tile_.rows) write_column();
  }

  void finish() {
    while (column_ < tile_.columns) write_column();
  }

 private:
  /// How many columns early the partial lines are fetched.
  static constexpr std::int64_t lead_columns = 8;

  [[gnu::always_inline]] void write_column() {
    const std::int64_t column = column_++;
    const std::byte* in = buffers_[full_] + line_bytes + column * pitch;
    std::byte* out = tile_.to + column * stride_;
    const std::int64_t bytes = tile_.rows * element_bytes_;

    if (column + lead_columns < tile_.columns) {
      if (tile_.top) prefetch_if_partial(out + lead_columns * stride_);
      if (tile_.bottom) prefetch_if_partial(out + lead_columns * stride_ + bytes);
    }

    std::int64_t begin = -line_offset(out);  // Reaches back into the carried line.
    if (tile_.top && begin != 0) {
      begin += line_bytes;
      std::memcpy(out, in, begin);
    }
    simd_.stream(in + begin, out + begin, (bytes - begin) / line_bytes, 0);

    const std::int64_t tail = line_offset(out + bytes);
    if (tail == 0) return;
    if (tile_.bottom) {
      std::memcpy(out + bytes - tail, in + bytes - tail, tail);
    } else {
      std::memcpy(vacant() + column * pitch - line_bytes, in + bytes - line_bytes, line_bytes);
    }
  }

  alignas(line_bytes) std::byte buffers_[2][columns * pitch];
  const Simd& simd_;
  std::int64_t element_bytes_;
  std::int64_t stride_;
  Tile tile_;
  int full_ = 0;
  std::int64_t column_ = 0;
  std::int64_t credit_ = 0;
};

}  // namespace gridloom::kernels
