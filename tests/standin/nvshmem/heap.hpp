#pragma once

#include <cstddef>
#include <map>
#include <mutex>

#include "standin/nvshmem/job.hpp"

namespace gridloom::standin::nvshmem {

/// This rank's symmetric heap. Ranks that make the same calls get the same offsets.
class Heap {
 public:
  explicit Heap(const Job& job) : job_(job) {}

  /// Null if there is no room. The memory is not zero.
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
  const Job& job_;
  mutable std::mutex mutex_;
  std::map<std::size_t, std::size_t> sizes_;  ///< By offset.
};

}  // namespace gridloom::standin::nvshmem
