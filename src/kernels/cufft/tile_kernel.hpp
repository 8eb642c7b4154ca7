#pragma once

#include <array>
#include <memory>
#include <vector>

#include "device/runtime.hpp"
#include "kernels/batches.hpp"
#include "kernels/cufft/engine.hpp"
#include "schedule/fft_problem.hpp"

namespace gridloom::kernels {

/// A step's arithmetic on a block in which its axes are whole.
struct Task {
  AxisList<int> axes;
  bool is_forward = true;
  double factor = 1;
  TypedView from;
  TypedView to;
  /// Whether `from` must be left as it is.
  bool preserves = true;

  bool operator==(const Task&) const = default;
};

/// What the tiles of one plan share. A tile ends in the first buffer, and one whose type changes
/// begins in the second. They are sized while planning, and allocated at its end.
struct TileResources {
  const schedule::FftProblem& problem;
  std::unique_ptr<Engine> engine = make_gpu_engine();
  std::array<std::int64_t, 2> bytes{};
  std::array<device::Buffer, 2> buffers{};
};

/// The copies and kernels that do a task on one tile.
class TileKernel {
 public:
  /// One that is `direct` lets its kernels read and write the arrays themselves where they can, and
  /// then needs aligned addresses.
  TileKernel(TileResources& shared, const Task& tile, bool direct);

  [[nodiscard]] bool accepts(const std::byte* from, const std::byte* to) const;
  void run(const std::byte* from, std::byte* to, Stream stream) const;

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
  void add_copy(const Position& to);
  bool try_kernel(const Task& tile, Operation operation, const Position& from, const Position& to);
  void add_kernel(const Task& tile, const Operation& operation, bool may_read, bool may_write);
  /// Multiplies the tile's `ends` along `axis`.
  void add_weights(const Task& tile, int axis, schedule::Ends ends, double factor);
  void append(Action action, const Position& to);

  TileResources& shared_;
  std::vector<Action> actions_;
  Position at_;
  bool reads_source_ = false;
  bool writes_target_ = false;
};

}  // namespace gridloom::kernels
