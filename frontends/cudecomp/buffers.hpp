// The memory of cudecompMalloc. It belongs to the process, since it outlives descriptors and
// handles.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

#include <gridloom/context.hpp>

namespace gridloom::cudecomp {

/// Collective.
void* allocate_buffer(const std::shared_ptr<const Context>& context, std::int64_t bytes);

/// Refuses an address that is not the start of a buffer.
void free_buffer(void* start);

/// The part of a buffer from some address on.
struct Tail {
  std::size_t bytes = 0;
  /// Whose peers can write it.
  const Context* context = nullptr;
};

/// Nothing if `address` lies in no buffer.
std::optional<Tail> tail_of(const void* address);

}  // namespace gridloom::cudecomp
