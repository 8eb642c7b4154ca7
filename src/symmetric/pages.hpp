#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>

#include "support/descriptor.hpp"

namespace gridloom::symmetric {

/// One kind of memory that processes on a node can share, mapped at addresses of our choosing.
class Pages {
 public:
  static constexpr std::int64_t all = std::numeric_limits<std::int64_t>::max();

  virtual ~Pages() = default;

  /// How much of this memory the node has.
  [[nodiscard]] virtual std::int64_t capacity() const = 0;
  /// What the address and size of a mapping of about `bytes` should be a multiple of.
  [[nodiscard]] virtual std::int64_t granule(std::int64_t bytes) const = 0;
  /// The same for a block within a mapping. It divides the granule.
  [[nodiscard]] virtual std::int64_t alignment(std::int64_t /*bytes*/) const { return 256; }
  /// Whether only those ranges of a mapping that are in use take memory. If not, all of it does.
  [[nodiscard]] virtual bool is_sparse() const { return false; }

  /// Reserves addresses only, aligned to any granule. Returns null if there are not that many.
  virtual std::byte* reserve(std::int64_t bytes) = 0;
  virtual void release(std::byte* address, std::int64_t bytes) noexcept = 0;

  /// Maps new memory, and returns what a peer needs to map it too. The first `used` bytes are as
  /// after `prepare`.
  virtual Descriptor map_new(std::byte* address, std::int64_t bytes, std::int64_t used = all) = 0;
  virtual void map_shared(std::byte* address, std::int64_t bytes, const Descriptor& shared) = 0;
  /// Takes one whole mapping. The addresses stay reserved.
  virtual void unmap(std::byte* address, std::int64_t bytes) noexcept = 0;

  /// Backs and zeroes a range of this process's own memory. Complete on return.
  virtual void prepare(std::byte* address, std::int64_t bytes) = 0;
  /// No process uses that range any more. Sparse memory gives its whole pages back to the system.
  virtual void discard(std::byte* /*address*/, std::int64_t /*bytes*/) noexcept {}
};

/// If they are `pinned`, kernels on the current GPU can use them too. Large blocks get `huge` pages
/// where the kernel can make them.
std::unique_ptr<Pages> host_pages(bool pinned, bool huge = true);

/// Memory of the current GPU, on a node whose GPUs have `capacity` bytes together.
std::unique_ptr<Pages> device_pages(std::int64_t capacity);

}  // namespace gridloom::symmetric
