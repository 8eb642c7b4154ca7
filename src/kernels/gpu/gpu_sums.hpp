#pragma once

#include <vector>

#include "device/runtime.hpp"
#include "kernels/batches.hpp"
#include "kernels/gpu/sum_launch.hpp"

namespace gridloom::kernels {

/// Passes of sums on the current GPU, as batches that go `from` a workspace `to` a field. Each is
/// one launch.
class GpuSums final : public Batches {
 public:
  /// Once `device_state` says that its plan has failed, nothing more is written.
  GpuSums(const std::vector<schedule::SumPass>& passes, const gpu::DeviceState* device_state);

  void run(std::size_t index, std::span<const Buffers> fields, Stream stream) const override;

 private:
  struct Pass {
    std::size_t first_tile = 0;
    int tiles = 0;
    bool is_unlike = false;
  };

  std::vector<Pass> passes_;
  device::Buffer tiles_;
  device::Buffer jobs_;
  device::Buffer terms_;
  const gpu::DeviceState* device_state_;
  bool starts_early_;
};

}  // namespace gridloom::kernels
