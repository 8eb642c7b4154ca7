#pragma once

#include <cstddef>
#include <map>
#include <mutex>

#include "standin/nvshmem/job.hpp"

namespace gridloom::standin::nvshmem {

/// This rank's symmetric heap. Ranks that make the same calls get the same offsets.
///
/// Where no free range fits, it grows by the whole request, in granules. If it cannot, NVSHMEM
/// unmaps all of it, and this one dies. With NVSHMEM_DISABLE_CUDA_VMM its size is fixed.
class Heap {
 public:
  explicit Heap(const Job& job);

  /// Null if a fixed heap has no room. The memory is not zero.
  std::byte* allocate(std::size_t alignment, std::size_t bytes);
  void release(std::byte* start);

  /// Whether the range lies within one live allocation.
  bool holds(const void* start, std::size_t bytes) const;
  /// Dies unless it does.
  void require(const char* call, const char* role, const void* start, std::size_t bytes) const;
  int live_allocations() const;

  std::size_t offset_of(const void* mine) const;
  /// The place in `peer`'s heap that corresponds to `mine`.
  std::byte* on(int peer, const void* mine) const { return job_.heap_of(peer) + offset_of(mine); }

 private:
  struct Allocation {
    std::size_t bytes;
    std::size_t footprint;
  };

  void grow(std::size_t bytes);
  [[nodiscard]] std::size_t first_fit(std::size_t alignment, std::size_t footprint) const;

  const Job& job_;
  const bool is_fixed_ = setting("NVSHMEM_DISABLE_CUDA_VMM", 0) != 0;
  std::size_t size_ = 0;
  mutable std::mutex mutex_;
  std::map<std::size_t, Allocation> allocations_;  ///< By offset.
};

}  // namespace gridloom::standin::nvshmem
