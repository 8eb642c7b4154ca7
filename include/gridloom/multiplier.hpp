// What `Fft::convolve` multiplies the modes by.
#pragma once

#include <complex>
#include <concepts>
#include <cstddef>
#include <memory>
#include <optional>
#include <ranges>
#include <span>
#include <type_traits>

#include <gridloom/axes.hpp>
#include <gridloom/export.hpp>
#include <gridloom/field.hpp>

namespace gridloom {
namespace detail {

template <class T>
struct RealOf {
  using type = T;
};
template <class T>
struct RealOf<std::complex<T>> {
  using type = T;
};

template <class Values>
using RealIn = typename RealOf<std::ranges::range_value_t<Values>>::type;

template <class Values>
concept NumberRange = std::ranges::contiguous_range<Values> &&
    (std::same_as<RealIn<Values>, float> || std::same_as<RealIn<Values>, double>);

/// A view of `float`s, `double`s or `std::complex` numbers of them, which remembers which.
struct Numbers : Field {
  Numbers() = default;
  Numbers(const Field& field, int bytes_of_real, bool are_complex)
      : Field(field), real_bytes(bytes_of_real), is_complex(are_complex) {}

  template <NumberRange Values>
  Numbers(const Values& values)
      : Numbers({std::ranges::data(values), static_cast<std::size_t>(std::ranges::size(values)),
                 layout_of(std::addressof(values))},
                sizeof(RealIn<Values>),
                !std::is_same_v<RealIn<Values>, std::ranges::range_value_t<Values>>) {}

  int real_bytes = 0;  ///< 0 if none are given.
  bool is_complex = false;
};

}  // namespace detail

/// A number for each mode along one axis: either this rank's modes, as in `wavenumbers`, or all of
/// them. It is a copy of a `std::vector` or the like in host memory, also where the FFT is on a
/// GPU.
class GRIDLOOM_API AxisValues {
 public:
  /// None at all.
  AxisValues() = default;
  template <detail::NumberRange Values>
  AxisValues(const Values& values) : AxisValues(detail::Numbers(values)) {}
  explicit AxisValues(const detail::Numbers& numbers);

  [[nodiscard]] bool are_given() const { return real_bytes_ > 0; }
  [[nodiscard]] std::span<const std::complex<double>> numbers() const { return numbers_; }
  /// Whether any has an imaginary part.
  [[nodiscard]] bool are_complex() const { return are_complex_; }
  [[nodiscard]] bool were_floats() const { return real_bytes_ == sizeof(float); }

 private:
  std::shared_ptr<const void> owner_;
  std::span<const std::complex<double>> numbers_;
  int real_bytes_ = 0;
  bool are_complex_ = false;
};

/// A real matrix along an axis that is not transformed. Each diagonal has that axis's global
/// length, and `below[0]` and the last of `above` are ignored.
struct Tridiagonal {
  int axis = 0;
  AxisValues below{};
  AxisValues centre{};
  AxisValues above{};
};

/// `values` times the product of `factors`, over the sum of `divisor_terms`. It is 0 where that sum
/// is 0. Any of them may be left out.
struct Multiplier {
  /// An array in the FFT's `spectrum()`, real or complex, of its precision and kind of memory. It
  /// is not copied.
  detail::Numbers values{};
  /// By global axis. `{}` skips one.
  AxisList<AxisValues> factors{};
  AxisList<AxisValues> divisor_terms{};
  /// In place of dividing, solves with this matrix plus the sum on its diagonal, without pivoting.
  /// Where the last pivot vanishes to rounding, the last unknown is 0.
  std::optional<Tridiagonal> tridiagonal{};
};

}  // namespace gridloom
