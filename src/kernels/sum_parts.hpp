// The types that sums compute in. Host code and kernels share this file.
#pragma once

#include <cstdint>
#include <type_traits>

#include <gridloom/element.hpp>

namespace gridloom::kernels {

/// What the parts of an element are. Those of an opaque one are only copied, as integers.
enum class PartType : std::uint32_t { uint8, uint16, uint32, uint64, float32, float64 };

constexpr PartType part_type_of(const detail::Element& element) {
  const int bytes = element.part_bytes;
  if (element.kind == detail::Element::floating) {
    return bytes == 4 ? PartType::float32 : PartType::float64;
  }
  if (bytes <= 2) return bytes == 1 ? PartType::uint8 : PartType::uint16;
  return bytes == 4 ? PartType::uint32 : PartType::uint64;
}

/// Calls `use` with a zero of that type.
template <class Use>
constexpr auto with_part_type(PartType type, const Use& use) {
  switch (type) {
    case PartType::uint8:
      return use(std::uint8_t{});
    case PartType::uint16:
      return use(std::uint16_t{});
    case PartType::uint32:
      return use(std::uint32_t{});
    case PartType::uint64:
      return use(std::uint64_t{});
    case PartType::float32:
      return use(float{});
    default:
      return use(double{});
  }
}

/// Narrow integers would be multiplied as `int`, which must not overflow.
template <class T>
constexpr T times(int factor, T value) {
  using Wide = std::conditional_t<(sizeof(T) < 4), std::uint32_t, T>;
  return static_cast<T>(static_cast<Wide>(factor) * value);
}

}  // namespace gridloom::kernels
