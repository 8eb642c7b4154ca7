// The arithmetic of an FFT's steps on the host, as the executor sees it.
#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "kernels/fft/multiplier.hpp"
#include "kernels/host/thread_pool.hpp"
#include "schedule/fft_problem.hpp"

namespace gridloom::kernels {

/// One slice of a step that has arithmetic. Each tile is loaded, transformed, and stored wherever
/// the slice's transfers say.
class Transform {
 public:
  virtual ~Transform() = default;

  /// A wave is a few tiles for each thread.
  [[nodiscard]] virtual std::size_t waves() const = 0;
  /// All addresses are the starts of arrays, and `targets` are by Target. A release store by the
  /// caller then publishes all that the wave wrote. Allocates nothing.
  virtual void run(std::size_t wave, const std::byte* source,
                   std::span<std::byte* const> targets) const = 0;
};

/// Makes the transforms of one plan, and outlives them, since they share its tables and buffers.
class Transforms {
 public:
  virtual ~Transforms() = default;

  virtual std::unique_ptr<Transform> plan(const schedule::Step& step,
                                          const schedule::Slice& slice) = 0;
  /// Ends planning. Returns the bytes that it allocated.
  virtual std::int64_t allocate() = 0;

  /// What the middle of a convolution multiplies by, until this is called again.
  Multiplier multiplier;
};

/// A tile has at most about `slice_bytes`, unless a line or plane is larger.
std::unique_ptr<Transforms> make_host_transforms(const schedule::FftProblem& problem,
                                                 std::int64_t slice_bytes, ThreadPool& pool);

}  // namespace gridloom::kernels
