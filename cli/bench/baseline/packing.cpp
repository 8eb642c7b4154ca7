#include "bench/baseline/packing.hpp"

#include <limits>
#include <memory>

#include "kernels/gpu/gpu_copy.hpp"
#include "world.hpp"

namespace gridloom::cli::baseline {

BlockCopy block_copy(const Backend& backend, std::vector<kernels::Shape> blocks) {
  std::erase_if(blocks, [](const kernels::Shape& block) { return block.bytes() == 0; });
  if (blocks.empty()) return [](const std::byte*, std::byte*) {};
  if (!backend.on_device()) return host_loops(blocks);
  return [kernel = std::make_shared<kernels::GpuCopy>(blocks), stream = backend.stream()](
             const std::byte* from, std::byte* to) { kernel->run(from, to, stream); };
}

bool fits_mpi_counts(std::int64_t count) {
  return world::max(count) <= std::numeric_limits<int>::max();
}

MessageBuffers::MessageBuffers(Backend& backend, std::int64_t bytes)
    : backend_(&backend),
      outbox_(backend.allocate(bytes).data()),
      inbox_(backend.allocate(bytes).data()),
      host_outbox_(backend.on_device() ? backend.allocate_pinned(bytes).data() : outbox_),
      host_inbox_(backend.on_device() ? backend.allocate_pinned(bytes).data() : inbox_) {}

const std::byte* MessageBuffers::post(std::int64_t bytes) const {
  if (backend_->on_device()) {
    if (bytes > 0) device::copy(host_outbox_, outbox_, bytes, backend_->stream());
    device::synchronize(backend_->stream());
  }
  return host_outbox_;
}

const std::byte* MessageBuffers::collect(std::int64_t bytes) const {
  if (backend_->on_device() && bytes > 0) {
    device::copy(inbox_, host_inbox_, bytes, backend_->stream());
  }
  return inbox_;
}

}  // namespace gridloom::cli::baseline
