// How a slice is cut so that its transform stays in the cache. A tile is whole along the step's
// axes. A sweep does one of those axes on a tile, a band of lines at a time.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "kernels/fft/bases.hpp"
#include "schedule/fft_problem.hpp"

namespace gridloom::kernels::host_fft {

/// A box cut into parts, which are numbered rather than stored.
class Parts {
 public:
  /// A last part that would be narrower than `least` along `order[0]` joins the one before it.
  Parts(const Box& box, const Extents& step, const Order& order, std::int64_t least = 1);

  [[nodiscard]] std::int64_t count() const { return count_; }
  [[nodiscard]] Box operator[](std::int64_t index) const;

 private:
  Box box_;
  Extents step_;
  Order order_;
  Extents counts_;
  std::int64_t count_ = 1;
};

/// A line before or after its transform.
struct LineSide {
  std::int64_t length = 0;
  int parts = 2;  ///< Of a cell: 1 if it is real.
};

struct Sweep {
  int axis = 0;
  LineKind kind{};
  /// In the middle of a convolution, what is done to the lines after they are multiplied.
  std::optional<LineKind> kind_back{};
  LineSide from{};
  LineSide to{};
  /// The other transformed axis, if there is one, has this length meanwhile.
  std::int64_t other_length = 0;

  /// All axes, in the order in which lines fill the lanes. `axis` is the last.
  Order order{};
  int lanes = 1;
  /// Whether the lanes are best filled from one row, because its lines lie side by side.
  bool keeps_to_rows = false;
  /// The lines that are prefetched together, and those among them that are stored together. Both
  /// are 1 along `axis`.
  Extents band{};
  Extents strip{};
};

struct Tiling {
  std::vector<Sweep> sweeps{};
  Extents tile{};
  Order tile_order{};
  /// Whether all threads work on one tile, because there is no room for one each.
  bool shares_tiles = false;
  std::int64_t tiles_per_wave = 1;  ///< For each thread, unless they share.

  /// Between two sweeps, a tile lies in the plane buffer.
  Extents plane_strides{};
  std::int64_t plane_bytes = 0;
  /// The last sweep leaves each strip in a buffer, from which it is copied to its owners.
  Extents strip_strides{};
  std::int64_t strip_bytes = 0;

  /// The lines of a sweep, as a box that is 1 long on its axis.
  [[nodiscard]] Box lines_of(const Sweep& sweep, Box cells) const;
};

/// What a step may use.
struct Room {
  int lanes;
  int threads;
  std::int64_t slice_bytes;
};

Tiling choose_tiling(const schedule::FftProblem& problem, const schedule::Step& step,
                     const Box& cells, const Room& room);

}  // namespace gridloom::kernels::host_fft
