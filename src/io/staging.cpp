#include "io/staging.hpp"

#include <cstring>

#include "kernels/host_batches.hpp"

namespace gridloom::io {

Staging::Staging(const executor::Resources& resources, int buffers, std::int64_t bytes_each,
                 bool for_kernels, Stream stream)
    : resources_(resources), bytes_each_(bytes_each), stream_(stream) {
  const std::int64_t bytes = buffers * bytes_each;
  memory_ = for_kernels && bytes > 0
                ? device::allocate_pinned(bytes)
                : device::Buffer(new std::byte[bytes], std::default_delete<std::byte[]>());
}

void Staging::copy(const kernels::Batch& batch, kernels::Buffers ends, bool on_gpu,
                   std::int64_t bytes_per_call) noexcept {
  if (batch.empty() || failure_) return;
  try {
    if (on_gpu) {
      const auto launch = executor::prepare(resources_, {batch}, 0, nullptr);
      launch->run(0, {&ends, 1}, stream_);
      device::synchronize(stream_);
    } else {
      kernels::HostBatches({batch}, kernels::stores_for(bytes_per_call), resources_.pool)
          .run(0, {&ends, 1}, {});
    }
  } catch (...) {
    failure_ = std::current_exception();
  }
}

void Staging::copy(std::byte* to, const std::byte* from, std::int64_t bytes, bool on_gpu) noexcept {
  if (bytes == 0 || failure_) return;
  try {
    if (on_gpu) {
      device::copy(to, from, bytes, stream_);
      device::synchronize(stream_);
    } else {
      std::memcpy(to, from, bytes);
    }
  } catch (...) {
    failure_ = std::current_exception();
  }
}

}  // namespace gridloom::io
