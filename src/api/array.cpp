#include <gridloom/array.hpp>

#include <cstring>

#include "api/access.hpp"
#include "api/runtime.hpp"

namespace gridloom::detail {

Allocation::Allocation(const Context& context, std::int64_t count, std::int64_t element_bytes)
    : owner_(std::make_shared<Owner>()), count_(count) {
  owner_->runtime = Access::runtime(context);
  const auto selected = owner_->runtime->select();
  owner_->runtime->construct("Array", [&](group::Shared& shared) {
    if (count < 0 || count > (std::int64_t{1} << 62) / element_bytes) {
      refuse("count = {} must be at least 0, and less than 2^62 bytes", count);
    }
    shared.add("element size", element_bytes);
  });
  owner_->serial = owner_->runtime->count_array();
  owner_->bytes = count * element_bytes;
  owner_->block = owner_->runtime->site().heap.allocate(owner_->bytes, "Array");
  data_ = owner_->block->data();
}

void Allocation::copy(void* to, const void* from, std::size_t count, Stream stream) const {
  Runtime& runtime = *Access::owner(*this).runtime;
  if (count != static_cast<std::size_t>(count_)) {
    refuse("Array on rank {}: the host span has {} elements, but the array has {}",
           runtime.world().rank(), count, count_);
  }
  if (!runtime.site().on_device()) {
    if (count > 0) std::memmove(to, from, owner_->bytes);
    return;
  }
  // Copying blocks the thread, which started plans may need, and must not hand out a failed result.
  runtime.synchronize(stream);
  const auto selected = runtime.select();
  if (count > 0) device::copy(to, from, owner_->bytes, stream);
  device::synchronize(stream);
}

}  // namespace gridloom::detail
