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

/// Calls `visit(item, buffers)` for each of `items` with each field or, if the fields are unlike,
/// with the one that is its own.
template <class Item, class Visit>
void for_each_field(const std::vector<Item>& items, std::span<const Buffers> fields,
                    const Visit& visit) {
  const bool is_unlike = !items.empty() && items.front().field >= 0;
  for (std::size_t f = 0; f < (is_unlike ? 1 : fields.size()); ++f) {
    for (const Item& item : items) visit(item, fields[is_unlike ? item.field : f]);
  }
}

/// Batches, prepared for one kind of memory.
class Batches {
 public:
  virtual ~Batches() = default;

  /// Copies batch `index` for each of up to `max_fields` fields: now on the host, and in `stream`
  /// on a GPU. Allocates nothing. Unlike fields must all be there.
  virtual void run(std::size_t index, std::span<const Buffers> fields, Stream stream) const = 0;
};

}  // namespace gridloom::kernels
