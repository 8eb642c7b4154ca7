#include "support/field.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "device/runtime.hpp"
#include "support/harness.hpp"

namespace gridloom::testing {
namespace {

constexpr std::size_t guard_bytes = 256;

std::shared_ptr<void> allocate(Memory memory, Kind kind, std::int64_t bytes) {
  if (memory == Memory::host) return {::operator new(bytes), [](void* p) { ::operator delete(p); }};
  return kind == Kind::managed ? harness.allocate_managed(bytes) : device::allocate(bytes);
}

}  // namespace

void transfer(Memory memory, void* to, const void* from, std::size_t bytes) {
  if (bytes == 0) return;
  if (memory == Memory::host) {
    std::memcpy(to, from, bytes);
    return;
  }
  static const device::OwnedStream stream = device::make_stream();
  device::copy(to, from, static_cast<std::int64_t>(bytes), device::stream_of(stream));
  device::synchronize(device::stream_of(stream));
}

Field::Field(const Context& context, std::int64_t bytes, Kind kind, int offset)
    : memory_(context.memory()),
      poison_(static_cast<std::byte>(0xa0 + context.rank())),
      front_(guard_bytes + offset),
      size_(bytes),
      model_(front_ + size_ + guard_bytes) {
  const auto total = static_cast<std::int64_t>(model_.size());
  const Kind mine = kind == Kind::by_rank ? all_kinds[context.rank() % 3] : kind;
  if (kind == Kind::array || kind == Kind::by_rank) {
    array_.emplace(context, mine == Kind::array ? total : 0);
  }
  if (mine != Kind::array) own_ = allocate(memory_, mine, total);
  whole_ = {own_ ? static_cast<std::byte*>(own_.get()) : array_->data(), model_.size()};
}

void Field::poison() { std::fill(model_.begin(), model_.end(), poison_); }

void Field::upload() { transfer(memory_, whole_.data(), model_.data(), model_.size()); }

std::string Field::difference() const {
  std::vector<std::byte> actual(model_.size());
  transfer(memory_, actual.data(), whole_.data(), actual.size());
  if (std::memcmp(actual.data(), model_.data(), actual.size()) == 0) return "";
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < actual.size(); ++i) wrong += actual[i] != model_[i] ? 1 : 0;
  const auto [found, wanted] = std::mismatch(actual.begin(), actual.end(), model_.begin());
  const auto name = [&](std::byte value) {
    return value == poison_ ? "poison" : std::to_string(std::to_integer<int>(value));
  };
  return fmt::format("{} bytes are wrong; the first is byte {} of {}, which holds {} instead of {}",
                     wrong, found - actual.begin() - static_cast<std::ptrdiff_t>(front_), size_,
                     name(*found), name(*wanted));
}

}  // namespace gridloom::testing
