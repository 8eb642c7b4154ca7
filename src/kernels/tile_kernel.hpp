#pragma once

#include <memory>
#include <vector>

#include "kernels/kernel_cache.hpp"

namespace gridloom::kernels {

/// Which of a line's two end points are meant.
struct Ends {
  bool first = false;
  bool last = false;
};

/// The copies and kernels that do a task on one tile.
class TileKernel {
 public:
  /// One that is `direct` lets its kernels read and write the arrays themselves where they can, and
  /// then needs aligned addresses.
  TileKernel(KernelCache& cache, const Task& tile, bool direct);

  [[nodiscard]] bool accepts(const std::byte* from, const std::byte* to) const;
  void run(const std::byte* from, std::byte* to, int thread, Stream stream) const;

 private:
  enum Place { last_buffer, first_buffer, source, target };

  /// Either a copy or a kernel.
  struct Action {
    Place from;
    Place to;
    std::unique_ptr<Batches> copy;
    std::unique_ptr<Kernel> kernel;
  };

  /// Where the data is, after the actions so far.
  struct Position {
    Place place;
    TypedView block;
  };

  Position buffer(const Task& tile, bool is_complex) const;
  void add_copy(const Position& to, std::int64_t bytes_per_call);
  bool try_kernel(const Task& tile, Operation operation, const Position& from, const Position& to);
  void add_kernel(const Task& tile, const Operation& operation, bool may_read, bool may_write);
  /// Multiplies the tile's `ends` along `axis`.
  void add_weights(const Task& tile, int axis, Ends ends, double factor);
  void append(Action action, const Position& to);

  KernelCache& cache_;
  std::vector<Action> actions_;
  Position at_;
  bool reads_source_ = false;
  bool writes_target_ = false;
};

/// The kernels for tiles of one size.
struct TileShape {
  TileShape(KernelCache& cache, const Task& tile)
      : task(tile), direct(cache, tile, true), buffered(cache, tile, false) {}

  Task task;
  TileKernel direct;
  TileKernel buffered;
};

}  // namespace gridloom::kernels
