// Shared host memory, from anonymous files. They have no name to leave behind or to open, and they
// do not count against the size of /dev/shm.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/sysinfo.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "device/runtime.hpp"
#include "support/fail.hpp"
#include "symmetric/addresses.hpp"
#include "symmetric/pages.hpp"

namespace gridloom::symmetric {
namespace {

// Older headers lack these, and older kernels refuse them harmlessly.
constexpr int madvise_populate_write = 23;
constexpr int madvise_collapse = 25;

std::int64_t small_page() { return sysconf(_SC_PAGESIZE); }

std::int64_t past_boundary(const std::byte* address, std::int64_t unit) {
  return reinterpret_cast<std::intptr_t>(address) % unit;
}

bool exceeds_file_limit(std::int64_t bytes) {
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) == 0 && static_cast<rlim_t>(bytes) > limit.rlim_cur;
}

void allocate(const Descriptor& file, std::int64_t offset, std::int64_t bytes) {
  while (fallocate(file.get(), 0, offset, bytes) != 0) {
    if (errno != EINTR) fail_with_errno("allocate shared host memory");
  }
}

void populate(std::byte* address, std::int64_t bytes) {
  const std::int64_t before = past_boundary(address, small_page());
  if (madvise(address - before, before + bytes, madvise_populate_write) == 0) return;
  if (errno == ENOMEM || errno == EFAULT) {
    fail(ErrorKind::out_of_memory, "cannot allocate shared host memory");
  }
}

class HostPages final : public Pages {
 public:
  HostPages(bool pinned, bool huge) : pinned_(pinned), huge_(huge) {}

  [[nodiscard]] std::int64_t capacity() const override {
    if (pinned_) return gib;  // They hold only signals.
    struct sysinfo machine {};
    sysinfo(&machine);
    return static_cast<std::int64_t>((machine.totalram + machine.totalswap) * machine.mem_unit);
  }

  // Ranks must lay memory out alike, so neither of these depends on `huge_`.
  [[nodiscard]] std::int64_t granule(std::int64_t bytes) const override {
    return bytes >= 2 * huge_page ? huge_page : small_page();
  }
  [[nodiscard]] std::int64_t alignment(std::int64_t bytes) const override {
    return bytes >= 16 * small_page() ? granule(bytes) : Pages::alignment(bytes);
  }

  [[nodiscard]] bool is_sparse() const override { return !pinned_; }

  std::byte* reserve(std::int64_t bytes) override { return reserve_addresses(bytes); }

  void release(std::byte* address, std::int64_t bytes) noexcept override {
    release_addresses(address, bytes);
  }

  Descriptor map_new(std::byte* address, std::int64_t bytes, std::int64_t used) override {
    if (exceeds_file_limit(bytes)) {  // Going past it would end the process.
      fail(ErrorKind::out_of_memory, "{} bytes of shared memory exceed the file size limit", bytes);
    }
    Descriptor file(memfd_create("gridloom", MFD_CLOEXEC));
    if (!file || fchmod(file.get(), S_IRUSR | S_IWUSR) != 0 || ftruncate(file.get(), bytes) != 0) {
      fail_with_errno("create shared host memory");
    }
    map(address, bytes, file);
    used = is_sparse() ? std::min(used, bytes) : bytes;
    back(address, used,
         [&](std::byte* start, std::int64_t length) { allocate(file, start - address, length); });
    populate(address, used);
    return file;
  }

  void map_shared(std::byte* address, std::int64_t bytes, const Descriptor& shared) override {
    map(address, bytes, shared);
    madvise(address, bytes, MADV_DONTDUMP);  // It belongs in its owner's core file.
  }

  void unmap(std::byte* address, std::int64_t bytes) noexcept override {
    if (pinned_) device::unpin(address);
    unmap_file(address, bytes);
  }

  void prepare(std::byte* address, std::int64_t bytes) override {
    if (is_sparse()) back(address, bytes, populate);
    std::memset(address, 0, bytes);
  }

  // MPI and UCX watch madvise, to drop the pages from their caches of registered memory.
  void discard(std::byte* address, std::int64_t bytes) noexcept override {
    const std::int64_t page = small_page();
    const std::int64_t skipped = (page - past_boundary(address, page)) % page;
    const std::int64_t whole = (bytes - skipped) / page * page;
    if (is_sparse() && whole > 0) madvise(address + skipped, whole, MADV_REMOVE);
  }

 private:
  void map(std::byte* address, std::int64_t bytes, const Descriptor& file) const {
    map_file(address, bytes, file);
    if (bytes >= huge_page) madvise(address, bytes, huge_ ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
    if (pinned_) device::pin(address, bytes);
  }

  /// Backing every page now means no bus error and no first touch later. Collapsing gives huge
  /// pages where they are otherwise off for shared memory, and needs one small page to start from.
  /// A range's ends get small pages, so that it takes no more memory than its size.
  template <class Fill>
  void back(std::byte* address, std::int64_t bytes, const Fill& fill) const {
    for (std::byte* const end = address + bytes; address < end;) {
      const auto length = std::min(huge_page - past_boundary(address, huge_page), end - address);
      const bool may_be_huge = huge_ && length == huge_page;
      if (may_be_huge) fill(address, 1);
      if (!may_be_huge || madvise(address, length, madvise_collapse) != 0) fill(address, length);
      address += length;
    }
  }

  bool pinned_;
  bool huge_;
};

}  // namespace

std::unique_ptr<Pages> host_pages(bool pinned, bool huge) {
  return std::make_unique<HostPages>(pinned, huge);
}

}  // namespace gridloom::symmetric
