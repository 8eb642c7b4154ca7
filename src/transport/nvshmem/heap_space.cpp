#include "transport/nvshmem/heap_space.hpp"

#include <algorithm>
#include <iterator>

#include "device/runtime.hpp"
#include "support/fail.hpp"
#include "support/integer.hpp"

namespace gridloom::transport::nvshmem {
namespace {

/// What NVSHMEM's allocator takes for a request.
std::int64_t footprint(std::int64_t bytes) { return round_up(bytes + HeapSpace::alignment, 512); }

}  // namespace

void HeapSpace::require_room(std::int64_t bytes, std::int64_t gpu_bytes, bool is_shared,
                             const Environment& environment) const {
  if (environment.heap_is_fixed) return;
  const auto fits = [&](const auto& range) {
    return range.second - range.first >= footprint(bytes);
  };
  const bool holds_nothing = end_ == nullptr && held_bytes_ == 0;
  if (!is_shared && (holds_nothing || std::ranges::any_of(free_, fits))) return;

  const std::int64_t growth = round_up(bytes + alignment, environment.granule_bytes);
  const std::string need =
      fmt::format("for {} bytes on each rank, NVSHMEM's heap would grow by {} MiB", bytes,
                  divide_up(growth, mib));
  constexpr std::int64_t page_tables = 32 * mib;
  if (growth + page_tables > gpu_bytes) {
    fail(ErrorKind::out_of_memory, "{}, but this rank's share of the GPU has {} MiB free", need,
         gpu_bytes / mib);
  }
  if (const std::int64_t size = mapped_bytes(); size + growth >= environment.most_heap_bytes) {
    fail(ErrorKind::out_of_memory, "{} from {} MiB, but NVSHMEM_MAX_MEMORY_PER_GPU is {} MiB", need,
         size / mib, environment.most_heap_bytes / mib);
  }
}

void HeapSpace::report_full(std::int64_t bytes) const {
  const std::int64_t enough_mib = round_up((held_bytes_ + bytes) / mib * 5 / 4 + 64, 64);
  fail(ErrorKind::out_of_memory,
       "NVSHMEM cannot allocate {} bytes on each rank, beside the {} in use. Its heap is fixed "
       "under NVSHMEM_DISABLE_CUDA_VMM: set NVSHMEM_SYMMETRIC_SIZE={}M, or more for what is yet to "
       "be allocated",
       bytes, held_bytes_, enough_mib);
}

void HeapSpace::note_allocated(const std::byte* start, std::int64_t bytes) {
  held_bytes_ += bytes;
  const std::byte* const end = start + footprint(bytes);
  for (auto range = free_.begin(); range != free_.end() && range->first < end;) {
    const auto [first, last] = *range;
    if (last <= start) {
      ++range;
      continue;
    }
    range = free_.erase(range);
    if (first < start) free_.emplace(first, start);
    if (end < last) free_.emplace(end, last);
  }

  // The allocator takes the first fit, so the rest of a mapping that is new here is free.
  const std::span<const std::byte> mapping = device::mapping_around(end - 1);
  if (mapping.empty() || mapping.data() + mapping.size() <= end_) return;
  end_ = mapping.data() + mapping.size();
  add_free(end, end_);
}

void HeapSpace::note_freed(const std::byte* start, std::int64_t bytes) {
  held_bytes_ -= bytes;
  add_free(start, start + footprint(bytes));
}

void HeapSpace::add_free(const std::byte* start, const std::byte* end) {
  if (const auto next = free_.extract(end)) end = next.mapped();
  const auto after = free_.lower_bound(start);
  if (after != free_.begin() && std::prev(after)->second == start) start = std::prev(after)->first;
  free_[start] = end;
}

// NVSHMEM and the program may have grown the heap too, so the driver is asked.
std::int64_t HeapSpace::mapped_bytes() const {
  if (end_ == nullptr) return held_bytes_;
  const std::byte* first = end_;
  const std::byte* last = end_;
  while (const auto* before = device::mapping_around(first - 1).data()) first = before;
  while (const std::size_t more = device::mapping_around(last).size()) last += more;
  return last - first;
}

}  // namespace gridloom::transport::nvshmem
