#pragma once

#include <vector>

#include "kernels/batches.hpp"
#include "kernels/gpu/tasks.hpp"

namespace gridloom::kernels {

/// Batches on the current GPU, each in one launch.
class GpuCopy final : public Batches {
 public:
  /// Once `device_state`, if there is one, says that its plan has failed, nothing more is written.
  GpuCopy(const std::vector<Batch>& batches, gpu::DeviceState* device_state);
  explicit GpuCopy(const Batch& shapes) : GpuCopy({shapes}, nullptr) {}

  void run(std::size_t index, std::span<const Buffers> fields, Stream stream) const override;

  void run(const std::byte* from, std::byte* to, Stream stream) const {
    const Buffers buffers{from, to};
    run(0, {&buffers, 1}, stream);
  }

 private:
  gpu::TaskTable table_;
  gpu::DeviceState* device_state_;
};

}  // namespace gridloom::kernels
