#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "support/descriptor.hpp"

namespace gridloom::symmetric {

/// One kind of memory that processes on a node can share, mapped at addresses of our choosing.
class Pages {
 public:
  virtual ~Pages() = default;

  /// How much of this memory the node has.
  [[nodiscard]] virtual std::int64_t capacity() const = 0;
  /// What the address and size of a mapping of about `bytes` should be a multiple of.
  [[nodiscard]] virtual std::int64_t granule(std::int64_t bytes) const = 0;

  /// Reserves addresses only, aligned to any granule. Returns null if there are not that many.
  virtual std::byte* reserve(std::int64_t bytes) = 0;
  virtual void release(std::byte* address, std::int64_t bytes) noexcept = 0;

  /// Maps new, zeroed memory, all of it backed, and returns what a peer needs to map it too.
  virtual Descriptor map_new(std::byte* address, std::int64_t bytes) = 0;
  virtual void map_shared(std::byte* address, std::int64_t bytes, const Descriptor& shared) = 0;
  /// The addresses stay reserved.
  virtual void unmap(std::byte* address, std::int64_t bytes) noexcept = 0;

  /// Complete on return.
  virtual void zero(std::byte* address, std::int64_t bytes) = 0;
};

/// If they are `pinned`, kernels on the current GPU can use them too.
std::unique_ptr<Pages> host_pages(bool pinned);

/// Memory of the current GPU, on a node whose GPUs have `capacity` bytes together.
std::unique_ptr<Pages> device_pages(std::int64_t capacity);

}  // namespace gridloom::symmetric
