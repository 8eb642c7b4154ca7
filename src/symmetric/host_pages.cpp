// Shared host memory, from anonymous files. They have no name to leave behind or to open, and they
// do not count against the size of /dev/shm.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/sysinfo.h>

#include <cerrno>
#include <cstring>

#include "device/runtime.hpp"
#include "support/fail.hpp"
#include "support/integer.hpp"
#include "symmetric/pages.hpp"

namespace gridloom::symmetric {
namespace {

constexpr std::int64_t huge_page = 2 * mib;
constexpr int reserving = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

// Older headers lack these, and older kernels refuse them harmlessly.
constexpr int madvise_populate_write = 23;
constexpr int madvise_collapse = 25;

bool exceeds_limit(int resource, std::int64_t bytes) {
  rlimit limit{};
  return getrlimit(resource, &limit) == 0 && static_cast<rlim_t>(bytes) > limit.rlim_cur;
}

void back(const Descriptor& file, std::int64_t offset, std::int64_t bytes) {
  while (fallocate(file.get(), 0, offset, bytes) != 0) {
    if (errno != EINTR) fail_with_errno("allocate shared host memory");
  }
}

class HostPages final : public Pages {
 public:
  explicit HostPages(bool pinned) : pinned_(pinned) {}

  [[nodiscard]] std::int64_t capacity() const override {
    if (pinned_) return gib;  // They hold only signals.
    struct sysinfo machine {};
    sysinfo(&machine);
    return static_cast<std::int64_t>((machine.totalram + machine.totalswap) * machine.mem_unit);
  }

  [[nodiscard]] std::int64_t granule(std::int64_t bytes) const override {
    return bytes >= 2 * huge_page ? huge_page : sysconf(_SC_PAGESIZE);
  }

  std::byte* reserve(std::int64_t bytes) override {
    // Under a limit on addresses, leave the program at least half.
    if (exceeds_limit(RLIMIT_AS, 2 * bytes)) return nullptr;
    void* start = mmap(nullptr, bytes + huge_page, PROT_NONE, reserving, -1, 0);
    if (start == MAP_FAILED) return nullptr;
    const auto at = reinterpret_cast<std::intptr_t>(start);
    const std::int64_t skipped = round_up(at, huge_page) - at;
    std::byte* aligned = static_cast<std::byte*>(start) + skipped;
    if (skipped > 0) munmap(start, skipped);
    munmap(aligned + bytes, huge_page - skipped);
    return aligned;
  }

  void release(std::byte* address, std::int64_t bytes) noexcept override { munmap(address, bytes); }

  Descriptor map_new(std::byte* address, std::int64_t bytes) override {
    if (exceeds_limit(RLIMIT_FSIZE, bytes)) {  // Going past it would end the process.
      fail(ErrorKind::out_of_memory, "{} bytes of shared memory exceed the file size limit", bytes);
    }
    Descriptor file(memfd_create("gridloom", MFD_CLOEXEC));
    if (!file || fchmod(file.get(), S_IRUSR | S_IWUSR) != 0 || ftruncate(file.get(), bytes) != 0) {
      fail_with_errno("create shared host memory");
    }
    map_shared(address, bytes, file);

    // Backing every page now means no bus error and no first touch later. Collapsing gives huge
    // pages where they are otherwise off for shared memory, and needs one small page to start from.
    for (std::int64_t at = 0; at < bytes; at += huge_page) {
      const std::int64_t length = std::min(huge_page, bytes - at);
      back(file, at, 1);
      if (length == huge_page && madvise(address + at, length, madvise_collapse) == 0) continue;
      back(file, at, length);
    }
    madvise(address, bytes, madvise_populate_write);
    return file;
  }

  void map_shared(std::byte* address, std::int64_t bytes, const Descriptor& shared) override {
    if (mmap(address, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, shared.get(), 0) ==
        MAP_FAILED) {
      fail_with_errno("map shared host memory");
    }
    if (bytes >= huge_page) madvise(address, bytes, MADV_HUGEPAGE);
    if (pinned_) device::pin(address, bytes);
  }

  void unmap(std::byte* address, std::int64_t bytes) noexcept override {
    if (pinned_) device::unpin(address);
    static_cast<void>(mmap(address, bytes, PROT_NONE, reserving | MAP_FIXED, -1, 0));
  }

  void zero(std::byte* address, std::int64_t bytes) override { std::memset(address, 0, bytes); }

 private:
  bool pinned_;
};

}  // namespace

std::unique_ptr<Pages> host_pages(bool pinned) { return std::make_unique<HostPages>(pinned); }

}  // namespace gridloom::symmetric
