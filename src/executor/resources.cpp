#include "executor/resources.hpp"

#include "kernels/gpu/gpu_copy.hpp"
#include "kernels/host_batches.hpp"

namespace gridloom::executor {

std::unique_ptr<kernels::Batches> prepare(const Resources& resources,
                                          const std::vector<kernels::Batch>& batches,
                                          std::int64_t bytes_per_call,
                                          kernels::gpu::DeviceState* device_state) {
  if (resources.on_device()) return std::make_unique<kernels::GpuCopy>(batches, device_state);
  return std::make_unique<kernels::HostBatches>(batches, kernels::stores_for(bytes_per_call),
                                                resources.pool);
}

}  // namespace gridloom::executor
