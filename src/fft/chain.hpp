#pragma once

#include <memory>
#include <vector>

#include "fft/workshop.hpp"

namespace gridloom::fft {

/// A station's arithmetic on a block in which its axes are whole.
struct Task {
  AxisList<int> axes;
  Direction direction = forward;
  double factor = 1;
  Block from;
  /// If it has no strides, each tile is left in its buffer.
  Block to;
  /// The axis that is fastest where the tiles end up.
  int row_axis = 0;
  /// Whether `from` must be left as it is.
  bool preserves = true;
  /// All that the call writes to `to`'s array, which decides whether that stays in the cache.
  std::int64_t bytes_per_call = 0;
};

/// Which of a line's two end points are meant.
struct Ends {
  bool first = false;
  bool last = false;
};

/// The copies and kernels that do a task on one tile.
class Chain {
 public:
  /// A chain that is `direct` lets kernels read and write the arrays themselves where they can, and
  /// then needs aligned addresses.
  Chain(Workshop& workshop, const Task& tile, bool direct);

  [[nodiscard]] bool accepts(const std::byte* from, const std::byte* to) const;
  void run(const std::byte* from, std::byte* to, int lane, Stream stream) const;

 private:
  enum Place { last_buffer, first_buffer, source, target };

  /// Either a copy or a kernel.
  struct Link {
    Place from;
    Place to;
    std::unique_ptr<copy::Batches> copy;
    std::unique_ptr<Kernel> kernel;
  };

  /// Where the data is, after the links so far.
  struct Position {
    Place place;
    Block block;
  };

  Position buffer(const Task& tile, bool is_complex) const;
  void add_copy(const Position& to, std::int64_t bytes_per_call);
  bool try_kernel(const Task& tile, Operation operation, const Position& from, const Position& to);
  void add_kernel(const Task& tile, const Operation& operation, bool may_read, bool may_write);
  /// Multiplies the tile's `ends` along `axis`.
  void add_weights(const Task& tile, int axis, Ends ends, double factor);
  void append(Link link, const Position& to);

  Workshop& workshop_;
  std::vector<Link> links_;
  Position at_;
  bool reads_source_ = false;
  bool writes_target_ = false;
};

}  // namespace gridloom::fft
