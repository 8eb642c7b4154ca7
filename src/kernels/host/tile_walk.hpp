#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/host/odometer.hpp"
#include "kernels/shape.hpp"

namespace gridloom::kernels {

/// A rectangle of a permutation. Its rows run along the source's fastest loop, and its columns
/// along the destination's.
struct Tile {
  const std::byte* from = nullptr;
  std::byte* to = nullptr;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  bool top = false;     ///< Its columns start here.
  bool bottom = false;  ///< Its columns end here; otherwise the next tile continues them.
};

/// Cuts a permutation into tiles of at most `rows` × `columns`, and walks down each band of
/// columns. A side is under a quarter of that only where the whole block's is.
class TileWalk {
 public:
  TileWalk(const Loops& loops, const std::byte* from, std::byte* to, std::int64_t rows,
           std::int64_t columns)
      : down_(loops.loops[0]),
        across_(loops.loops[1]),
        plane_(loops, 2),
        from_(from),
        to_(to),
        rows_(rows),
        columns_(columns) {}

  /// The next tile, or one without rows after the last.
  Tile next() {
    if (done_) return {};
    Tile tile{
        .from = from_ + plane_.from() + row_ * down_.from_stride + column_ * across_.from_stride,
        .to = to_ + plane_.to() + row_ * down_.to_stride + column_ * across_.to_stride,
        .rows = cut(down_.count - row_, rows_),
        .columns = cut(across_.count - column_, columns_),
        .top = row_ == 0};
    row_ += tile.rows;
    tile.bottom = row_ == down_.count;
    if (tile.bottom) {
      row_ = 0;
      column_ += tile.columns;
    }
    if (column_ == across_.count) {
      column_ = 0;
      done_ = !plane_.advance();
    }
    return tile;
  }

 private:
  /// Never leaves a sliver, which would be too thin for vectors.
  static std::int64_t cut(std::int64_t left, std::int64_t most) {
    if (left <= most) return left;
    return left - most < most / 4 ? most - most / 4 : most;
  }

  Loops::Loop down_;
  Loops::Loop across_;
  Odometer plane_;
  const std::byte* from_;
  std::byte* to_;
  std::int64_t rows_;
  std::int64_t columns_;
  std::int64_t row_ = 0;
  std::int64_t column_ = 0;
  bool done_ = false;
};

}  // namespace gridloom::kernels
