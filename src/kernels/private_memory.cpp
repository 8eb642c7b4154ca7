#include "kernels/private_memory.hpp"

#include <sys/mman.h>

#include <cstdlib>
#include <cstring>

#include "support/fail.hpp"
#include "support/integer.hpp"

namespace gridloom::kernels {

// A huge page is contiguous, so a tile in one spreads evenly over the cache's sets.
device::Buffer allocate_private(bool on_device, std::int64_t bytes) {
  if (bytes == 0) return {};
  if (on_device) return device::allocate(bytes);
  const std::int64_t alignment = bytes >= 256 * kib ? 2 * mib : 4 * kib;
  bytes = round_up(bytes, alignment);
  auto* memory = static_cast<std::byte*>(std::aligned_alloc(alignment, bytes));
  if (memory == nullptr) fail(ErrorKind::out_of_memory, "cannot allocate {} bytes of tiles", bytes);
  if (alignment == 2 * mib) madvise(memory, bytes, MADV_HUGEPAGE);
  std::memset(memory, 0, bytes);
  return {memory, std::free};
}

}  // namespace gridloom::kernels
