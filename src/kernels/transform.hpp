// The arithmetic of an FFT's steps, as the executor sees it.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include <gridloom/stream.hpp>

#include "kernels/host/thread_pool.hpp"
#include "schedule/fft_problem.hpp"

namespace gridloom::kernels {

/// One slice of a step that has arithmetic. Each tile is loaded, transformed, and stored wherever
/// the slice's transfers say. On a GPU they must all go to one place.
class Transform {
 public:
  /// The memory that it stores to. Direct peer `p` of the slice is `first_peer + p`.
  enum Target { own, slice_buffer, first_peer };

  virtual ~Transform() = default;

  /// A wave is a few tiles for each thread.
  [[nodiscard]] virtual std::size_t waves() const = 0;
  /// All addresses are the starts of arrays. On the host, a release store by the caller then
  /// publishes all that the wave wrote. Allocates nothing.
  virtual void run(std::size_t wave, const std::byte* source, std::span<std::byte* const> targets,
                   Stream stream) const = 0;
};

/// Makes the transforms of one plan, and outlives them, since they share its tables and buffers.
class Transforms {
 public:
  explicit Transforms(schedule::FftProblem problem) : problem_(std::move(problem)) {}
  virtual ~Transforms() = default;

  [[nodiscard]] const schedule::FftProblem& problem() const { return problem_; }

  virtual std::unique_ptr<Transform> plan(const schedule::Step& step,
                                          const schedule::Slice& slice) = 0;
  /// Ends planning. Returns the bytes that it allocated.
  virtual std::int64_t allocate() = 0;

 private:
  schedule::FftProblem problem_;
};

/// A tile has at most about `slice_bytes`, unless a line or plane is larger.
std::unique_ptr<Transforms> make_host_transforms(const schedule::FftProblem& problem,
                                                 std::int64_t slice_bytes, ThreadPool& pool);
std::unique_ptr<Transforms> make_gpu_transforms(const schedule::FftProblem& problem,
                                                std::int64_t slice_bytes);

/// Some of a slice's cells, and where they go.
struct Store {
  Box cells;
  int target;
  geometry::View view;
  std::int64_t bytes_per_call;  ///< That the target takes.
};

std::vector<Store> stores_of(const schedule::Step& step, const schedule::Slice& slice);

/// The axes of all of those, fastest first.
Order stored_order(const schedule::FftProblem& problem, const schedule::Step& step);

/// Grows `part` of a block of `all` to about `most_cells`, by whole multiples, along one axis of
/// `order` after another.
Extents grown(Extents part, const Extents& all, const Order& order, std::int64_t most_cells);

}  // namespace gridloom::kernels
