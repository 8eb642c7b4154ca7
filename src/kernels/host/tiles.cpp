#include <algorithm>

#include "kernels/host/drain.hpp"
#include "kernels/host/kernels.hpp"
#include "kernels/host/tile_walk.hpp"

namespace gridloom::kernels {
namespace {

/// A tile that goes straight to its destination is narrow, so that few columns are open at once.
constexpr std::int64_t cached_row_bytes = 4 * line_bytes;
constexpr std::int64_t cached_column_bytes = 32 * line_bytes;

/// How many columns are transposed before the drain gets its turn. Short turns keep reads and
/// streaming stores in flight together.
constexpr std::int64_t turn_columns = 8;

/// How far along its rows a streamed tile is prefetched. Rows at a power-of-two stride share cache
/// sets, so the taller strips of narrow elements would lose lines that came earlier.
constexpr std::int64_t lead_bytes(std::int64_t element_bytes) {
  return (element_bytes < 8 ? 2 : 8) * line_bytes;
}

/// A few rows of a tile, which are read side by side.
struct Strip {
  std::int64_t row;
  std::int64_t rows;
  std::int64_t lead;  ///< The distance to the next strip in the source.
};

/// Transposes tiles by strips, into columns that lie `to_stride` apart.
class Transposer {
 public:
  Transposer(const Simd& simd, const Loops& loops, std::int64_t to_stride)
      : element_(loops.run_bytes),
        down_(loops.loops[0]),
        across_(loops.loops[1]),
        to_stride_(to_stride) {
    const bool dense = down_.to_stride == element_ && across_.from_stride == element_;
    if (dense && down_.count * element_ >= line_bytes && across_.count * element_ >= block_bytes) {
      vectors_ = simd.transpose_for(element_);
    }
    // Without vectors, a strip of few columns is made taller to be worth its call.
    height_ = vectors_ ? line_bytes / element_ : std::max<std::int64_t>(8, 128 / across_.count);
  }

  /// Calls `visit(strip)` from the top of `tile` down. With vectors, the last strip may overlap.
  template <class Visit>
  void for_each_strip(const Tile& tile, const Tile& next, const Visit& visit) const {
    for (std::int64_t top = 0; top < tile.rows; top += height_) {
      const std::int64_t row = vectors_ ? std::min(top, tile.rows - height_) : top;
      std::int64_t lead = height_ * down_.from_stride;
      if (top + height_ >= tile.rows) {
        lead = next.rows > 0 ? next.from - tile.from - row * down_.from_stride : 0;
      }
      visit(Strip{row, std::min(height_, tile.rows - row), lead});
    }
  }

  /// Moves some columns of a strip, at least a block's worth unless the tile has fewer. `to` is
  /// where the tile's first cell goes.
  void move(const Tile& tile, const Strip& strip, std::int64_t column, std::int64_t columns,
            std::byte* to) const {
    const std::byte* in = tile.from + strip.row * down_.from_stride + column * across_.from_stride;
    std::byte* out = to + strip.row * down_.to_stride + column * to_stride_;
    if (vectors_) return vectors_(in, down_.from_stride, out, to_stride_, columns, strip.lead);
    copy_plane(element_, {strip.rows, down_.from_stride, down_.to_stride},
               {columns, across_.from_stride, to_stride_}, in, out);
  }

  /// Prefetches the last line that the strip from `row` on writes in each of the tile's columns.
  void claim(const Tile& tile, std::int64_t row) const {
    const std::int64_t last = (std::min(row + height_, tile.rows) - 1) * down_.to_stride;
    for (std::int64_t column = 0; column < tile.columns; ++column) {
      prefetch_to_write(tile.to, last + column * to_stride_);
    }
  }

 private:
  std::int64_t element_;
  Loops::Loop down_;
  Loops::Loop across_;
  std::int64_t to_stride_;
  Simd::Transpose vectors_ = nullptr;
  std::int64_t height_;
};

}  // namespace

void copy_tiles(const Simd& simd, const Loops& loops, const std::byte* from, std::byte* to) {
  const Transposer transposer(simd, loops, loops.loops[1].to_stride);
  TileWalk walk(loops, from, to, cached_column_bytes / loops.run_bytes,
                cached_row_bytes / loops.run_bytes);
  for (Tile tile = walk.next(), next; tile.rows > 0; tile = next) {
    next = walk.next();
    transposer.for_each_strip(tile, next, [&](const Strip& strip) {
      const std::int64_t below = strip.row + strip.rows;
      below < tile.rows ? transposer.claim(tile, below) : transposer.claim(next, 0);
      transposer.move(tile, strip, 0, tile.columns, tile.to);
    });
  }
}

void stream_tiles(const Simd& simd, const Loops& loops, const std::byte* from, std::byte* to) {
  const std::int64_t element = loops.run_bytes;
  const std::int64_t turn = std::max(turn_columns, line_bytes / element);
  const Transposer transposer(simd, loops, Drain::pitch);
  Drain drain(simd, element, loops.loops[1].to_stride);
  TileWalk walk(loops, from, to, Drain::column_bytes / element, Drain::columns);
  for (Tile tile = walk.next(), next; tile.rows > 0; tile = next) {
    next = walk.next();
    const std::int64_t row_bytes = tile.columns * element;
    const std::int64_t lead = std::min(lead_bytes(element), row_bytes);
    transposer.for_each_strip(tile, next, [&](Strip strip) {
      // Near the end of its rows, a strip prefetches the start of the next.
      const std::int64_t wrapped_lead = strip.lead + lead - row_bytes;
      for (std::int64_t column = 0, columns = 0; column < tile.columns; column += columns) {
        const std::int64_t left = tile.columns - column;
        columns = left < 2 * turn ? left : turn;
        strip.lead = left * element > lead ? lead : wrapped_lead;
        transposer.move(tile, strip, column, columns, drain.vacant());
        drain.advance(strip.rows * columns);
      }
    });
    drain.start(tile);
  }
  drain.finish();
  simd.fence();
}

}  // namespace gridloom::kernels
