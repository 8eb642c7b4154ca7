#include "symmetric/addresses.hpp"

#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <fstream>
#include <iterator>
#include <limits>
#include <mutex>
#include <optional>

#include "support/fail.hpp"
#include "symmetric/ranges.hpp"

namespace gridloom::symmetric {
namespace {

constexpr int reserving = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

std::int64_t number(const void* address) { return reinterpret_cast<std::intptr_t>(address); }

std::optional<std::int64_t> address_limit() {
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return std::nullopt;
  return static_cast<std::int64_t>(limit.rlim_cur);
}

Ranges::Gap widest_gap() {
  std::ifstream maps("/proc/self/maps");
  Ranges::Gap widest;
  std::int64_t end = 0;
  char dash = 0;
  // It stops at the kernel's own addresses, which do not fit the type.
  for (std::int64_t lo = 0, hi = 0; maps >> std::hex >> lo >> dash >> hi; end = hi) {
    if (lo - end > widest.hi - widest.lo) widest = {end, lo};
    maps.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
  }
  return widest;
}

/// `ulimit -v` counts a reservation as if it were memory. So under that limit nothing is reserved,
/// and addresses come from the middle half of the widest gap in the address space. The kernel fills
/// a gap from its ends, and the limit stops it long before it gets there.
class Unreserved {
 public:
  std::byte* take(std::int64_t bytes) {
    const std::lock_guard lock(mutex_);
    if (hi_ == 0) {
      const auto [lo, hi] = widest_gap();
      lo_ = round_up(lo + (hi - lo) / 4, huge_page);
      hi_ = hi - (hi - lo) / 4;
      ranges_ = Ranges(hi_ - lo_);
    }
    const auto start = ranges_.take(bytes, huge_page);
    return start ? reinterpret_cast<std::byte*>(lo_ + *start) : nullptr;
  }

  void give_back(std::byte* address, std::int64_t bytes) {
    const std::lock_guard lock(mutex_);
    ranges_.give_back(number(address) - lo_, bytes);
  }

  [[nodiscard]] bool holds(const std::byte* address) const {
    return number(address) < hi_ && number(address) >= lo_;
  }

 private:
  std::mutex mutex_;
  std::atomic<std::int64_t> lo_ = 0;
  std::atomic<std::int64_t> hi_ = 0;
  Ranges ranges_{0};
};

Unreserved& unreserved() {
  static auto* const only = new Unreserved;
  return *only;
}

/// The kernel has one error for all of its limits.
void name_the_limit(std::int64_t bytes) {
  std::int64_t most_mappings = 0;
  std::ifstream("/proc/sys/vm/max_map_count") >> most_mappings;
  std::ifstream maps("/proc/self/maps");
  const std::int64_t mappings = std::count(std::istreambuf_iterator<char>(maps), {}, '\n');
  constexpr std::int64_t margin = 8;  // A mapping splits a reservation, and the kernel keeps a few.
  if (most_mappings > 0 && mappings + margin >= most_mappings) {
    fail(ErrorKind::out_of_memory,
         "cannot map shared host memory: the process has used up its {} mappings; raise the sysctl "
         "vm.max_map_count",
         most_mappings);
  }

  std::int64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  const std::int64_t used = pages * sysconf(_SC_PAGESIZE);
  if (const auto limit = address_limit(); limit && used + bytes > *limit) {
    fail(ErrorKind::out_of_memory,
         "cannot map {} more bytes under ulimit -v, which is {} KiB, of which {} are in use. Each "
         "rank maps the arrays of its whole node, so raise ulimit -v, or set "
         "GRIDLOOM_RANKS_PER_NODE=1",
         bytes, *limit / kib, used / kib);
  }
}

}  // namespace

std::byte* reserve_addresses(std::int64_t bytes) {
  if (address_limit()) {
    if (std::byte* const start = unreserved().take(bytes)) return start;
  }
  void* const start = mmap(nullptr, bytes + huge_page, PROT_NONE, reserving, -1, 0);
  if (start == MAP_FAILED) return nullptr;
  const std::int64_t skipped = round_up(number(start), huge_page) - number(start);
  std::byte* const aligned = static_cast<std::byte*>(start) + skipped;
  if (skipped > 0) munmap(start, skipped);
  munmap(aligned + bytes, huge_page - skipped);
  return aligned;
}

void release_addresses(std::byte* address, std::int64_t bytes) noexcept {
  if (unreserved().holds(address)) return unreserved().give_back(address, bytes);
  munmap(address, bytes);
}

void map_file(std::byte* address, std::int64_t bytes, const Descriptor& file) {
  // Without MAP_FIXED the address is a hint, which the kernel follows if nothing is there.
  const int placing = unreserved().holds(address) ? 0 : MAP_FIXED;
  void* const start =
      mmap(address, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | placing, file.get(), 0);
  if (start == address) return;
  const int code = start == MAP_FAILED ? errno : EEXIST;
  if (start != MAP_FAILED) munmap(start, bytes);
  if (code == ENOMEM) name_the_limit(bytes);
  errno = code;
  fail_with_errno("map shared host memory");
}

void unmap_file(std::byte* address, std::int64_t bytes) noexcept {
  if (unreserved().holds(address)) {
    munmap(address, bytes);
  } else if (mmap(address, bytes, PROT_NONE, reserving | MAP_FIXED, -1, 0) == MAP_FAILED) {
    // A process that is past a limit may map nothing, not even in place of something else.
    munmap(address, bytes);
    static_cast<void>(mmap(address, bytes, PROT_NONE, reserving | MAP_FIXED, -1, 0));
  }
}

}  // namespace gridloom::symmetric
