#include "buffers.hpp"

#include <map>
#include <mutex>

#include <gridloom/array.hpp>

#include "arguments.hpp"

namespace gridloom::cudecomp {
namespace {

struct Buffer {
  std::shared_ptr<const Context> context;
  Array<std::byte> memory;
};

struct Buffers {
  std::mutex mutex;
  std::map<std::uintptr_t, Buffer> by_start;
};

/// Never destroyed: many programs free nothing, and use their buffers until the very end.
Buffers& buffers() {
  static auto* const only = new Buffers;
  return *only;
}

std::uintptr_t number(const void* address) { return reinterpret_cast<std::uintptr_t>(address); }

}  // namespace

void* allocate_buffer(const std::shared_ptr<const Context>& context, std::int64_t bytes) {
  Array<std::byte> memory(*context, bytes);
  void* const start = memory.data();
  const std::lock_guard lock(buffers().mutex);
  buffers().by_start.emplace(number(start), Buffer{context, std::move(memory)});
  return start;
}

void free_buffer(void* start) {
  const std::lock_guard lock(buffers().mutex);
  if (buffers().by_start.erase(number(start)) == 0) {
    refuse("buffer = {} is not from cudecompMalloc, or has been freed", start);
  }
}

std::optional<Tail> tail_of(const void* address) {
  const std::lock_guard lock(buffers().mutex);
  const auto next = buffers().by_start.upper_bound(number(address));
  if (next == buffers().by_start.begin()) return std::nullopt;
  const auto& [start, buffer] = *std::prev(next);
  const std::uintptr_t end = start + buffer.memory.size();
  if (number(address) >= end) return std::nullopt;
  return Tail{end - number(address), buffer.context.get()};
}

}  // namespace gridloom::cudecomp
