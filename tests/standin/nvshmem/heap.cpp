#include "standin/nvshmem/heap.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <string>

#include "standin/hooks.hpp"

namespace gridloom::standin::nvshmem {
namespace {

constexpr std::size_t mib = std::size_t{1} << 20;
/// NVSHMEM keeps the start of the heap for its collectives.
constexpr std::size_t reserved_bytes = mib;

std::size_t round_up(std::size_t bytes, std::size_t unit) {
  return (bytes + unit - 1) / unit * unit;
}

/// A number of bytes, or of MiB if an M follows.
std::size_t size_in(const char* variable, const char* fallback) {
  const std::string text = text_of(variable, fallback);
  return std::stoull(text) * (text.ends_with('M') ? mib : 1);
}

std::size_t granule() { return size_in("NVSHMEM_CUMEM_GRANULARITY", "512M"); }

}  // namespace

Heap::Heap(const Job& job) : job_(job) {
  grow(is_fixed_ ? reserved_bytes + size_in("NVSHMEM_SYMMETRIC_SIZE", "1024M") : granule());
}

void Heap::grow(std::size_t bytes) {
  if (size_ + bytes >= std::min(size_in("NVSHMEM_MAX_MEMORY_PER_GPU", "131072M"), heap_bytes) ||
      static_cast<std::int64_t>(bytes) > gridloom_standin_free_bytes()) {
    die("NVSHMEM's heap cannot grow by {} bytes, so all of it is unmapped", bytes);
  }
  for (int peer = 0; peer < job_.ranks; ++peer) {
    if (job_.maps(peer)) gridloom_standin_mark_device(job_.heap_of(peer) + size_, bytes);
  }
  size_ += bytes;
}

std::size_t Heap::first_fit(std::size_t alignment, std::size_t footprint) const {
  std::size_t offset = round_up(reserved_bytes, alignment);
  for (const auto& [taken, allocation] : allocations_) {
    if (offset + footprint <= taken) break;
    offset = round_up(taken + allocation.footprint, alignment);
  }
  return offset;
}

std::byte* Heap::allocate(std::size_t alignment, std::size_t bytes) {
  if (bytes == 0) return nullptr;
  const std::lock_guard lock(mutex_);
  const std::size_t footprint = round_up(bytes + alignment, 512);
  const std::size_t offset = first_fit(alignment, footprint);
  if (offset + footprint > size_) {
    if (is_fixed_) return nullptr;
    grow(round_up(bytes + alignment, granule()));
  }
  allocations_[offset] = {bytes, footprint};
  std::byte* start = job_.heap_of(job_.rank) + offset;
  std::memset(start, 0xcd, bytes);
  return start;
}

void Heap::release(std::byte* start) {
  const std::lock_guard lock(mutex_);
  const auto allocation = allocations_.extract(offset_of(start));
  if (!allocation) die("nvshmem_free: the address is not that of a live allocation");
  const std::size_t page = getpagesize();
  const std::size_t first = round_up(allocation.key(), page);
  const std::size_t end = (allocation.key() + allocation.mapped().bytes) / page * page;
  if (first < end) madvise(job_.heap_of(job_.rank) + first, end - first, MADV_REMOVE);
}

bool Heap::holds(const void* start, std::size_t bytes) const {
  const std::size_t offset = offset_of(start);
  const std::lock_guard lock(mutex_);
  const auto next = allocations_.upper_bound(offset);
  if (next == allocations_.begin()) return false;
  const auto& [first, allocation] = *std::prev(next);
  return bytes <= allocation.bytes && offset - first <= allocation.bytes - bytes;
}

void Heap::require(const char* call, const char* role, const void* start, std::size_t bytes) const {
  if (holds(start, bytes)) return;
  die("{} on rank {}: the {}, {} bytes at {}, is outside the heap's allocations", call, job_.rank,
      role, bytes, start);
}

int Heap::live_allocations() const {
  const std::lock_guard lock(mutex_);
  return static_cast<int>(allocations_.size());
}

std::size_t Heap::offset_of(const void* mine) const {
  return reinterpret_cast<std::uintptr_t>(mine) -
         reinterpret_cast<std::uintptr_t>(job_.heap_of(job_.rank));
}

}  // namespace gridloom::standin::nvshmem
