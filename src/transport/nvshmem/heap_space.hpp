#pragma once

#include <cstddef>
#include <cstdint>
#include <map>

#include "transport/nvshmem/environment.hpp"

namespace gridloom::transport::nvshmem {

/// What is known of the room in NVSHMEM's heap.
///
/// Where no free range fits, the heap grows by the whole request, in granules. If that fails,
/// NVSHMEM unmaps all of it. So a request may reach NVSHMEM only if it fits, or growing would work.
class HeapSpace {
 public:
  static constexpr std::int64_t alignment = 256;

  /// Throws `out_of_memory` unless it is safe to ask for `bytes`. The heap may take `gpu_bytes` of
  /// the GPU. If it `is_shared` with the program, no range is sure to be free.
  void require_room(std::int64_t bytes, std::int64_t gpu_bytes, bool is_shared,
                    const Environment& environment) const;
  /// The error for a request that NVSHMEM has turned down, as only a fixed heap does.
  [[noreturn]] void report_full(std::int64_t bytes) const;

  void note_allocated(const std::byte* start, std::int64_t bytes);
  void note_freed(const std::byte* start, std::int64_t bytes);

 private:
  void add_free(const std::byte* start, const std::byte* end);
  [[nodiscard]] std::int64_t mapped_bytes() const;

  std::map<const std::byte*, const std::byte*> free_;  ///< From start to end. None touch.
  const std::byte* end_ = nullptr;  ///< Of the last mapping that an allocation has reached.
  std::int64_t held_bytes_ = 0;
};

}  // namespace gridloom::transport::nvshmem
