#include "symmetric/heap.hpp"

#include <algorithm>

namespace gridloom::symmetric {

std::shared_ptr<HeapBlock> Heap::allocate(std::int64_t bytes, const std::string& subject) {
  // Even an empty part has an address of its own.
  auto block = make_block(std::max<std::int64_t>(bytes, 1), subject);
  parts_[block->data()] = bytes;
  return retire_list_.enter(block, [this, retired = block.get()] {
    parts_.erase(retired->data());
    retired->release();
  });
}

std::optional<std::int64_t> Heap::offset_of(const std::byte* start, std::int64_t bytes) const {
  auto part = parts_.upper_bound(start);
  if (part == parts_.begin()) return std::nullopt;
  --part;
  const auto number = [](const std::byte* at) { return reinterpret_cast<std::intptr_t>(at); };
  if (number(start) - number(part->first) > part->second - bytes) return std::nullopt;
  return number(start) - number(own_window());
}

}  // namespace gridloom::symmetric
