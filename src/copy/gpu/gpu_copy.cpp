#include "copy/gpu/gpu_copy.hpp"

#include <algorithm>

namespace gridloom::copy {
namespace {

std::vector<std::vector<gpu::Request>> requests_for(const std::vector<Batch>& batches) {
  std::vector<std::vector<gpu::Request>> groups;
  for (const Batch& batch : batches) {
    std::vector<gpu::Request>& group = groups.emplace_back();
    for (const Shape& shape : batch) group.push_back({shape});
  }
  return groups;
}

}  // namespace

GpuCopy::GpuCopy(const std::vector<Batch>& batches, gpu::Tally* tally)
    : table_(requests_for(batches)), tally_(tally) {}

void GpuCopy::run(std::size_t index, std::span<const Buffers> fields, Stream stream) const {
  gpu::Launch work = table_.launch_for(index);
  if (work.tiles == 0 || fields.empty()) return;
  work.fields = static_cast<int>(fields.size());
  std::copy(fields.begin(), fields.end(), work.buffers);
  work.tally = tally_;
  gpu::launch(work, table_.blocks_for(work), stream);
}

}  // namespace gridloom::copy
