#include <gridloom/array.hpp>

#include <cstring>
#include <map>
#include <mutex>

#include "api/access.hpp"
#include "api/runtime.hpp"
#include "executor/claim.hpp"
#include "group/caller.hpp"

namespace gridloom::detail {
namespace {

/// The process's arrays, by their starts.
struct Directory {
  struct Entry {
    std::weak_ptr<const void> owner;
    const void* end;
  };

  std::mutex mutex;
  std::map<const void*, Entry> arrays;
};

/// Never destroyed, since arrays may outlive `main`.
Directory& directory() {
  static auto* const only = new Directory;
  return *only;
}

}  // namespace

std::shared_ptr<const void> hold_array_at(const void* address) {
  const std::lock_guard lock(directory().mutex);
  auto array = directory().arrays.upper_bound(address);
  if (array == directory().arrays.begin()) return nullptr;
  --array;
  return std::less()(address, array->second.end) ? array->second.owner.lock() : nullptr;
}

Allocation::Owner::~Owner() {
  if (!block) return;
  const std::lock_guard lock(directory().mutex);
  directory().arrays.erase(block->data());
}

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
  owner_->block = owner_->runtime->resources().heap.allocate(owner_->bytes, "Array");
  data_ = owner_->block->data();
  const std::lock_guard lock(directory().mutex);
  directory().arrays[data_] = {owner_, owner_->block->data() + owner_->bytes};
}

void Allocation::copy(void* to, const void* from, std::size_t count, Stream stream) const {
  group::refuse_forked_child();
  Runtime& runtime = *Access::owner(*this).runtime;
  if (count != static_cast<std::size_t>(count_)) {
    refuse("Array on rank {}: the host span has {} elements, but the array has {}",
           runtime.world().rank(), count, count_);
  }
  const auto selected = runtime.select();
  executor::Claim::await(runtime.resources(), {from, owner_->bytes, false}, stream);
  executor::Claim::await(runtime.resources(), {to, owner_->bytes, true}, stream);
  if (!runtime.resources().on_device()) {
    if (count > 0) std::memmove(to, from, owner_->bytes);
    return;
  }
  // Copying blocks the thread, which started plans may need, and must not hand out a failed result.
  runtime.synchronize(stream);
  if (count > 0) device::copy(to, from, owner_->bytes, stream);
  device::synchronize(stream);
}

}  // namespace gridloom::detail
