// What a plan knows of its element type. Programs never name these types.
#pragma once

#include <cstdint>
#include <type_traits>

namespace gridloom::detail {

struct Element {
  enum Kind {
    opaque,    ///< It can only be copied and zeroed.
    integer,   ///< Its parts wrap around, so their sign does not matter.
    floating,  ///< Its parts are `float` or `double`.
  };

  /// A size alone describes bytes at any address.
  constexpr Element(std::int64_t size, Kind of_parts = opaque, int part_size = 1)
      : bytes(size), kind(of_parts), part_bytes(part_size) {}

  std::int64_t bytes;
  Kind kind;
  /// 1, 2, 4 or 8. It divides `bytes` and every field's address. A complex number has two parts.
  int part_bytes;
};

/// `std::complex`, and the GPU libraries' types that are like it.
template <class T>
concept ComplexNumber = requires(const T& z) {
  z.real();
  z.imag();
  requires sizeof(T) == 2 * sizeof(typename T::value_type);
};

template <class T>
constexpr Element element_of() {
  if constexpr (ComplexNumber<T>) {
    const Element part = element_of<typename T::value_type>();
    return {sizeof(T), part.kind, part.part_bytes};
  } else if constexpr (std::is_same_v<T, float> || std::is_same_v<T, double>) {
    return {sizeof(T), Element::floating, sizeof(T)};
  } else if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool> && sizeof(T) <= 8) {
    return {sizeof(T), Element::integer, sizeof(T)};
  } else {
    return {sizeof(T), Element::opaque, alignof(T) < 8 ? alignof(T) : 8};
  }
}

}  // namespace gridloom::detail
