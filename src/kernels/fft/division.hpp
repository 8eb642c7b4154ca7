// How a convolution divides by a number or by a tridiagonal matrix, for any type of number.
#pragma once

#include <limits>

#include "kernels/fft/butterfly.hpp"
#include "kernels/fft/multiplier.hpp"

namespace gridloom::kernels {

// `Math::drop_sign(x)` leaves the magnitude in `x`. `Math::invert(x, least)` leaves the
// reciprocal, or 0 unless the magnitude is above `least`. Vectors must not be passed by value here,
// where the instruction set is not known.

template <class Number, class Factor>
GRIDLOOM_ARITHMETIC Complex<Number> times(const Complex<Number>& a, const Factor& factor) {
  return {a.re * factor, a.im * factor};
}

template <class Math, class Number>
GRIDLOOM_ARITHMETIC Complex<Number> quotient(const Complex<Number>& dividend,
                                             const Complex<Number>& divisor, bool is_complex) {
  Complex<Number> mode = dividend;
  Number size = divisor.re;
  if (is_complex) {
    Number other = divisor.im;
    Math::drop_sign(size);
    Math::drop_sign(other);
    size = size + other;
    Math::invert(size, Number{});
    const Complex<Number> unit = times(divisor, size);  // Its square cannot overflow.
    mode = times(mode, size) * conjugate(unit);
    size = unit.re * unit.re + unit.im * unit.im;
  }
  Math::invert(size, Number{});
  return times(mode, size);
}

/// The pivots of a tridiagonal matrix with `shift` added to its diagonal, row after row. Each comes
/// from the sum of its row, which does not cancel. So a shift far below the entries still counts in
/// full, and a singular matrix shows.
template <class Math, class Real, class Number>
struct Pivots {
  static constexpr Real rounding = 4 * std::numeric_limits<Real>::epsilon();

  GRIDLOOM_ARITHMETIC explicit Pivots(const Number& added)
      : shift(added), shift_error(added * rounding) {
    Math::drop_sign(shift_error);
  }

  /// Finds the `pivot` of the next row.
  GRIDLOOM_ARITHMETIC void eliminate(const MatrixRow<Real>& row) {
    const Number lost = share * row.below;
    Number new_error = lost * rounding;
    error = error * row.below;
    Math::drop_sign(new_error);
    Math::drop_sign(error);
    error = error + new_error + shift_error + row.error;
    share = shift + row.sum - lost;
    pivot = share - row.above;
  }

  /// Ends that row.
  GRIDLOOM_ARITHMETIC void divide(const MatrixRow<Real>& row, const Number& inverse) {
    share = share * inverse;
    error = error * inverse * (inverse * row.above);
  }

  Number shift;
  Number shift_error;
  Number pivot{};
  Number share{};  ///< The sum of the last row, once `below` has been eliminated, over its pivot.
  Number error{};  ///< A bound on the rounding in that.
};

}  // namespace gridloom::kernels
