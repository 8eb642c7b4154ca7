#pragma once

#include <span>
#include <vector>

#include "device/runtime.hpp"
#include "kernels/gpu/sum_launch.hpp"

namespace gridloom::kernels {

/// The sums of a halo exchange on the current GPU. The exchange's own launch takes what it can of
/// the first pass, and all else takes a launch for each pass.
class GpuSums {
 public:
  /// Once `device_state` says that its plan has failed, nothing more is written.
  GpuSums(const std::vector<schedule::SumPass>& passes, const gpu::DeviceState* device_state);

  /// Opens a round, in which each of `fields` goes `from` its workspace `to` the field itself.
  void begin(std::span<const Buffers> fields);

  /// Launches the round's `copies`, with the early sums. If the fields are `complete` once the
  /// peers' blocks of that launch have arrived, it also takes the others, where they are few.
  void launch_with(const gpu::Launch& copies, int blocks, bool complete, Stream stream);

  /// Launches what is left of the round. In stream order, the fields must be complete.
  void end(Stream stream);

 private:
  /// The tiles from the first that is not yet launched to `end`, which are launched from now on.
  gpu::SumTiles take_until(std::uint32_t end);

  device::Buffer tiles_;
  device::Buffer jobs_;
  device::Buffer terms_;
  device::Buffer handovers_;
  std::uint32_t early_tiles_ = 0;  ///< They come first.
  std::vector<std::uint32_t> pass_ends_;
  bool is_unlike_ = false;
  bool starts_early_;

  // The round under way.
  gpu::SumLaunch work_;
  std::uint32_t sweeps_ = 1;
  std::uint32_t launched_ = 0;
};

}  // namespace gridloom::kernels
