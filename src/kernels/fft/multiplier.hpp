#pragma once

#include <cstddef>

namespace gridloom::kernels {

/// One rank's part of a multiplier, in the plan's precision. What it does not have is null.
struct Multiplier {
  const std::byte* values = nullptr;  ///< The start of an array in the spectrum's layout.
  /// Complex numbers for the rank's `multiplied_modes`, axis after axis.
  const std::byte* factors = nullptr;
  const std::byte* divisors = nullptr;
  const std::byte* rows = nullptr;  ///< MatrixRows. With them, `divisors` go on the diagonal.
  bool has_complex_values = false;
  bool has_complex_divisors = false;

  [[nodiscard]] constexpr bool divides() const { return divisors != nullptr && rows == nullptr; }
  /// Apart from a solve.
  [[nodiscard]] constexpr bool changes_modes() const {
    return values != nullptr || factors != nullptr || divides();
  }
};

/// A row of a tridiagonal matrix.
template <class Real>
struct alignas(16) MatrixRow {
  Real below;
  Real above;
  Real sum;    ///< Of all three entries. In a difference operator, most are exactly 0.
  Real error;  ///< That the sum may have.
};

}  // namespace gridloom::kernels
