#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <memory>

#include "device/runtime.hpp"
#include "kernels/batches.hpp"
#include "kernels/engine.hpp"
#include "kernels/host/thread_pool.hpp"
#include "schedule/fft_problem.hpp"

namespace gridloom::kernels {

/// A step's arithmetic on a block in which its axes are whole.
struct Task {
  AxisList<int> axes;
  bool is_forward = true;
  double factor = 1;
  TypedView from;
  /// If it has no strides, each tile is left in its buffer.
  TypedView to;
  /// Whether `from` must be left as it is.
  bool preserves = true;
  /// All that the call writes to `to`'s array, which decides whether that stays in the cache.
  std::int64_t bytes_per_call = 0;

  bool operator==(const Task&) const = default;
};

/// Memory that no peer sees, on the current GPU or on the host.
device::Buffer allocate_private(bool on_device, std::int64_t bytes);

/// A buffer for each thread, sized while planning and allocated once at its end.
class TileBuffer {
 public:
  void need(std::int64_t bytes);
  /// Returns how much it took.
  std::int64_t allocate(bool on_device, int threads);

  [[nodiscard]] std::byte* data(int thread) const { return memory_.get() + thread * bytes_; }

 private:
  std::int64_t bytes_ = 0;
  device::Buffer memory_;
};

struct TileShape;

/// The kernels and buffers that all transforms of one plan share.
class KernelCache {
 public:
  /// A tile has at most about `slice_bytes`.
  KernelCache(schedule::FftProblem problem, std::unique_ptr<Engine> engine, bool on_device,
              ThreadPool& pool, std::int64_t slice_bytes);
  ~KernelCache();

  [[nodiscard]] const schedule::FftProblem& problem() const { return problem_; }
  [[nodiscard]] Engine& engine() const { return *engine_; }
  [[nodiscard]] ThreadPool& pool() const { return pool_; }
  /// How much is transformed at a time.
  [[nodiscard]] std::int64_t tile_bytes() const { return tile_bytes_; }

  /// The kernels that do `tile`, made at the first such request.
  const TileShape& shape_for(const Task& tile);

  /// How a tile lies in its buffer while it is worked on.
  [[nodiscard]] TypedView buffer_for(const AxisList<int>& axes, const Extents& extents,
                                     bool is_complex) const;

  /// A copy by one thread. `bytes_per_call` chooses the host's kind of stores.
  [[nodiscard]] std::unique_ptr<Batches> copy(const TypedView& from, const TypedView& to,
                                              std::int64_t bytes_per_call);

  /// Ends planning. Returns the bytes that it allocated.
  std::int64_t allocate();

  /// A tile ends in the first. One whose type changes begins in the second.
  std::array<TileBuffer, 2> tiles;

 private:
  schedule::FftProblem problem_;
  std::unique_ptr<Engine> engine_;
  bool on_device_;
  ThreadPool& pool_;
  std::int64_t tile_bytes_;
  ThreadPool one_thread_{1};
  std::deque<std::unique_ptr<TileShape>> shapes_;
};

}  // namespace gridloom::kernels
