#include "bench/backend.hpp"

#include <algorithm>
#include <iterator>
#include <new>

#include <gridloom/array.hpp>

namespace gridloom::cli {
namespace {

std::shared_ptr<std::byte> allocate_host(std::int64_t bytes) {
  constexpr std::align_val_t page{4096};
  return {static_cast<std::byte*>(operator new(static_cast<std::size_t>(bytes), page)),
          [](std::byte* memory) { operator delete(memory, page); }};
}

void zero_host(Bytes memory) { std::fill(memory.begin(), memory.end(), std::byte{0}); }

}  // namespace

Backend::Backend(const Context& context) : context_(context), threads_(*context.options().threads) {
  if (on_device()) stream_ = device::make_stream();
}

Bytes Backend::allocate(std::int64_t bytes, Buffers kind) {
  if (kind != Buffers::own) {
    const auto array = std::make_shared<Array<std::byte>>(context_, bytes);
    return keep({array, array->data()}, bytes);
  }
  if (bytes == 0) return {};
  const Bytes memory = keep(on_device() ? device::allocate(bytes) : allocate_host(bytes), bytes);
  clear(memory);
  return memory;
}

Bytes Backend::allocate_pinned(std::int64_t bytes) {
  return bytes == 0 ? Bytes() : keep(device::allocate_pinned(bytes), bytes);
}

void Backend::clear(Bytes memory) const {
  if (!on_device()) return zero_host(memory);
  if (!memory.empty()) device::fill_zero(memory.data(), std::ssize(memory), stream());
}

void Backend::synchronize() const {
  if (on_device()) context_.synchronize(stream());
}

void Backend::write(Bytes memory, const std::function<void(Bytes)>& fill) {
  const Bytes host = on_device() ? mirror_of(memory) : memory;
  zero_host(host);
  fill(host);
  if (on_device() && !memory.empty()) {
    device::copy(memory.data(), host.data(), std::ssize(memory), stream());
  }
  synchronize();
}

Bytes Backend::read(Bytes memory) {
  synchronize();
  if (!on_device() || memory.empty()) return memory;
  const Bytes host = mirror_of(memory);
  device::copy(host.data(), memory.data(), std::ssize(memory), stream());
  synchronize();
  return host;
}

Bytes Backend::keep(std::shared_ptr<std::byte> memory, std::int64_t bytes) {
  return {allocations_.emplace_back(std::move(memory)).get(), static_cast<std::size_t>(bytes)};
}

Bytes Backend::mirror_of(Bytes memory) {
  if (mirror_.size() < memory.size()) mirror_ = allocate_pinned(std::ssize(memory));
  return mirror_.first(memory.size());
}

}  // namespace gridloom::cli
