// Takes the place of symmetric/host_pages.cpp. All ranks get the same window, so a peer's part has
// the same address for every thread, and there is nothing to map.
#include "symmetric/pages.hpp"

#include <fcntl.h>
#include <sys/mman.h>

#include <cstring>

#include "support/integer.hpp"

namespace gridloom::symmetric {
namespace {

class CommonPages final : public Pages {
 public:
  [[nodiscard]] std::int64_t capacity() const override { return 256 * mib; }
  [[nodiscard]] std::int64_t granule(std::int64_t /*bytes*/) const override { return 4 * kib; }

  std::byte* reserve(std::int64_t bytes) override {
    static void* const window = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return window == MAP_FAILED ? nullptr : static_cast<std::byte*>(window);
  }

  Descriptor map_new(std::byte* address, std::int64_t bytes, std::int64_t /*used*/) override {
    prepare(address, bytes);
    return Descriptor(open("/dev/null", O_RDONLY | O_CLOEXEC));
  }

  void prepare(std::byte* address, std::int64_t bytes) override { std::memset(address, 0, bytes); }

  void map_shared(std::byte*, std::int64_t, const Descriptor&) override {}
  void unmap(std::byte*, std::int64_t) noexcept override {}
  void release(std::byte*, std::int64_t) noexcept override {}
};

}  // namespace

std::unique_ptr<Pages> host_pages(bool /*pinned*/, bool /*huge*/) {
  return std::make_unique<CommonPages>();
}

}  // namespace gridloom::symmetric
