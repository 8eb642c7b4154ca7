// The arithmetic of an FFT's steps on a GPU, as the executor sees it.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "device/fft.hpp"
#include "device/sharing.hpp"
#include "kernels/gpu_fft/step_shape.hpp"

namespace gridloom::kernels::gpu_fft {

/// The transforms of one plan. They share tables and buffers, so they must run one after another.
class Transforms {
 public:
  /// Batches grow with `slice_bytes`.
  Transforms(schedule::FftProblem problem, std::int64_t slice_bytes, int most_fields,
             const device::Sharing& sharing);

  /// Prepares a slice of a step that has arithmetic, and returns a number for it.
  std::size_t add(const schedule::Step& step, const schedule::Slice& slice);
  /// Ends planning. Returns the bytes that it allocated.
  std::int64_t allocate();

  /// Whether the slice is small enough for its launch to take on `Call::signals`.
  [[nodiscard]] bool can_signal(std::size_t slice, int fields) const;

  /// Enqueues a copy of the terms, by which the middle of a convolution multiplies from then on.
  void use(const Multiplier& multiplier, Stream stream);

  /// Enqueues the slice's lines for all fields: each is loaded, transformed, and stored wherever
  /// the slice's transfers say.
  void run(std::size_t slice, const Call& call, Stream stream);

 private:
  /// Launches one pass, or two that meet in the ring.
  struct Part {
    Launch launch;
    device::Grid grid;
    Kernel kernel = Kernel::plain;  ///< Or `pack`, which `unpack` follows.
    const device::FftLaunch* vendor = nullptr;
    std::uint32_t lag = 0;  ///< If a call has that many batches.
  };
  /// How the batches of a slice are done.
  enum class Batching {
    together,        ///< In one launch, whose blocks share them, and any ring.
    block_by_block,  ///< In one launch, each by one block.
    one_by_one,      ///< Each pass of each in a launch of its own.
  };
  struct Prepared {
    std::vector<Part> parts;
    std::int64_t batches = 0;  ///< Of one field.
    std::int64_t tiles = 0;    ///< Of one field.
    std::int64_t bytes = 0;    ///< Of one field, in all passes.
    Batching batching = Batching::together;
  };

  const LinePlan& lines_for(const LineRequest& request);
  [[nodiscard]] TileLimits limits_for(const StepShape& shape, std::int64_t longest,
                                      std::int64_t room) const;
  /// It may cut strips too, and ask for larger tiles.
  Batching cut_into_batches(StepShape& shape, const std::vector<const LinePlan*>& lines,
                            TileLimits& limits) const;
  void add_passes(Prepared& prepared, const StepShape& shape,
                  const std::vector<const LinePlan*>& lines, const TileLimits& limits,
                  double factor);
  void add_packing(Part& part, bool has_dft);
  void reserve_terms(const schedule::Step& step);
  [[nodiscard]] int waiting_blocks(const Part& part) const;
  void run_batches(Part& part, std::uint32_t first, std::uint32_t count, std::int64_t bytes,
                   Stream stream) const;
  void launch(const Part& part, Stream stream) const;

  schedule::FftProblem problem_;
  std::int64_t slice_bytes_;
  int most_fields_;
  device::Sharing sharing_;
  device::Properties gpu_ = device::properties(device::current());
  std::int64_t shared_bytes_ = gpu_.shared_bytes - fixed_shared_bytes;
  bool is_single_ = problem_.types.real_bytes == sizeof(float);
  bool starts_early_;

  Tables tables_;
  std::map<LineRequest, LinePlan> lines_;
  std::vector<std::pair<device::FftBatch, std::unique_ptr<device::FftLaunch>>> vendors_;
  std::deque<Prepared> slices_;

  enum Scratch {
    counters,
    ring,
    packed,
    block_lines,
    vendor_work,
    factors,
    divisors,
    rows,
    scratch_count
  };
  std::array<std::int64_t, scratch_count> scratch_bytes_{sizeof(Counters)};
  device::Buffer scratch_;
  std::array<std::byte*, scratch_count> scratch_starts_{};
  Multiplier multiplier_;  ///< With its terms in the scratch.
  /// The terms that are there, unless a graph has brought its own, which it may do at any time.
  std::array<std::vector<std::byte>, scratch_count> uploaded_;
  bool was_captured_ = false;
};

}  // namespace gridloom::kernels::gpu_fft
