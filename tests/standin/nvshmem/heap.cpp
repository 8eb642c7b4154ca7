#include "standin/nvshmem/heap.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "standin/hooks.hpp"

namespace gridloom::standin::nvshmem {

std::byte* Heap::allocate(std::size_t alignment, std::size_t bytes) {
  // Allocations share no page, so that each can give its pages back.
  alignment = std::max<std::size_t>(alignment, getpagesize());
  const auto aligned = [&](std::size_t at) { return (at + alignment - 1) / alignment * alignment; };
  if (bytes == 0 || bytes > heap_bytes) return nullptr;

  const std::lock_guard lock(mutex_);
  std::size_t offset = 0;
  for (const auto& [taken, size] : sizes_) {
    if (offset + bytes <= taken) break;
    offset = aligned(taken + size);
  }
  if (offset + bytes > heap_bytes) return nullptr;

  sizes_[offset] = bytes;
  std::byte* start = job_.heap_of(job_.rank) + offset;
  std::memset(start, 0xcd, bytes);
  for (int peer = 0; peer < job_.ranks; ++peer) {
    if (job_.maps(peer)) gridloom_standin_mark_device(on(peer, start), bytes);
  }
  return start;
}

void Heap::release(std::byte* start) {
  const std::lock_guard lock(mutex_);
  const auto allocation = sizes_.extract(offset_of(start));
  if (!allocation) die("nvshmem_free: the address is not that of a live allocation");
  for (int peer = 0; peer < job_.ranks; ++peer) {
    if (job_.maps(peer)) gridloom_standin_unmark(on(peer, start));
  }
  madvise(start, allocation.mapped(), MADV_REMOVE);
}

bool Heap::holds(const void* start, std::size_t bytes) const {
  const std::size_t offset = offset_of(start);
  const std::lock_guard lock(mutex_);
  const auto next = sizes_.upper_bound(offset);
  if (next == sizes_.begin()) return false;
  const auto& [first, size] = *std::prev(next);
  return bytes <= size && offset - first <= size - bytes;
}

void Heap::require(const char* call, const char* role, const void* start, std::size_t bytes) const {
  if (holds(start, bytes)) return;
  die("{} on rank {}: the {}, {} bytes at {}, is outside the heap's allocations", call, job_.rank,
      role, bytes, start);
}

int Heap::live_allocations() const {
  const std::lock_guard lock(mutex_);
  return static_cast<int>(sizes_.size());
}

std::size_t Heap::offset_of(const void* mine) const {
  return reinterpret_cast<std::uintptr_t>(mine) -
         reinterpret_cast<std::uintptr_t>(job_.heap_of(job_.rank));
}

}  // namespace gridloom::standin::nvshmem
