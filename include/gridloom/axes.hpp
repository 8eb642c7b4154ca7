#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <string>
#include <type_traits>

#include <gridloom/error.hpp>

namespace gridloom {

inline constexpr int max_axes = 5;

/// Up to `max_axes` values that carry their length. In an option, an empty list means the default.
template <class T>
class AxisList {
 public:
  using value_type = T;

  constexpr AxisList() = default;

  constexpr AxisList(std::initializer_list<T> values) {
    for (const T& value : values) push_back(value);
  }

  /// From any container, such as a `std::array` or a `std::vector`.
  template <class Range, class = std::enable_if_t<std::is_convertible_v<
                             decltype(*std::begin(std::declval<const Range&>())), T>>>
  constexpr AxisList(const Range& values) {  // NOLINT(google-explicit-constructor)
    for (const auto& value : values) push_back(static_cast<T>(value));
  }

  static constexpr AxisList filled(int size, T value) {
    AxisList list;
    for (int a = 0; a < size; ++a) list.push_back(value);
    return list;
  }

  constexpr void push_back(T value) {
    if (size_ == max_axes) {
      throw Error(ErrorKind::invalid_argument,
                  "a list of axes holds at most " + std::to_string(max_axes) + " values");
    }
    (*this)[size_++] = value;
  }

  [[nodiscard]] constexpr int size() const { return size_; }
  [[nodiscard]] constexpr bool empty() const { return size_ == 0; }

  constexpr T& operator[](std::ptrdiff_t axis) { return begin()[axis]; }
  constexpr const T& operator[](std::ptrdiff_t axis) const { return begin()[axis]; }

  constexpr T* begin() { return values_.data(); }
  constexpr T* end() { return begin() + size_; }
  [[nodiscard]] constexpr const T* begin() const { return values_.data(); }
  [[nodiscard]] constexpr const T* end() const { return begin() + size_; }

  friend constexpr bool operator==(const AxisList& a, const AxisList& b) {
    return std::equal(a.begin(), a.end(), b.begin(), b.end());
  }

 private:
  std::array<T, max_axes> values_{};
  int size_ = 0;
};

/// Sizes, bounds, widths or strides: counted in elements, indexed by global axis.
using Extents = AxisList<std::int64_t>;

/// Axes in memory order, fastest first.
using Order = AxisList<int>;

}  // namespace gridloom
