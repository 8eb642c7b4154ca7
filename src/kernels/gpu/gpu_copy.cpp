#include "kernels/gpu/gpu_copy.hpp"

#include <algorithm>

namespace gridloom::kernels {
namespace {

std::vector<std::vector<gpu::CopyRequest>> requests_for(const std::vector<Batch>& batches) {
  std::vector<std::vector<gpu::CopyRequest>> groups;
  for (const Batch& batch : batches) {
    std::vector<gpu::CopyRequest>& group = groups.emplace_back();
    for (const Shape& shape : batch) group.push_back({shape});
  }
  return groups;
}

}  // namespace

GpuCopy::GpuCopy(const std::vector<Batch>& batches, gpu::DeviceState* device_state)
    : table_(requests_for(batches)), device_state_(device_state) {}

void GpuCopy::run(std::size_t index, std::span<const Buffers> fields, Stream stream) const {
  gpu::Launch work = table_.launch_for(index);
  if (work.tiles == 0 || fields.empty()) return;
  work.fields = static_cast<int>(fields.size());
  std::copy(fields.begin(), fields.end(), work.buffers);
  work.device_state = device_state_;
  gpu::launch(work, table_.blocks_for(work), stream);
}

}  // namespace gridloom::kernels
