#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace gridloom::cli {

struct Bytes16 {
  std::uint64_t low;
  std::uint64_t high;
  friend bool operator==(const Bytes16&, const Bytes16&) = default;
};

/// Calls `action.operator()<T>()` with a type of 1, 2, 4, 8 or 16 bytes.
template <class Action>
auto with_element(std::int64_t bytes, Action&& action) {
  switch (bytes) {
    case 1:
      return action.template operator()<std::uint8_t>();
    case 2:
      return action.template operator()<std::uint16_t>();
    case 4:
      return action.template operator()<std::uint32_t>();
    case 8:
      return action.template operator()<std::uint64_t>();
    default:
      return action.template operator()<Bytes16>();
  }
}

template <class T>
std::span<T> elements_of(std::span<std::byte> bytes) {
  return {reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)};
}

}  // namespace gridloom::cli
