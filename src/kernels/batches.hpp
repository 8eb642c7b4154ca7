#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <gridloom/stream.hpp>

#include "kernels/shape.hpp"

namespace gridloom::kernels {

/// The most fields that one copy, and so one round of signals, carries.
inline constexpr int max_fields = 16;

struct Buffers {
  const std::byte* from = nullptr;
  std::byte* to = nullptr;
};

/// Shapes that are copied together, between the same two buffers.
using Batch = std::vector<Shape>;

/// Batches, prepared for one kind of memory.
class Batches {
 public:
  virtual ~Batches() = default;

  /// Copies batch `index` for each of up to `max_fields` fields: now on the host, and in `stream`
  /// on a GPU. Allocates nothing.
  virtual void run(std::size_t index, std::span<const Buffers> fields, Stream stream) const = 0;
};

}  // namespace gridloom::kernels
