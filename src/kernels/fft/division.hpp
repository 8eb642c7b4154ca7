// How a convolution divides by a number or by a tridiagonal matrix, for any type of number.
#pragma once

#include <cstdint>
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

/// Thomas's algorithm, in place, with `shift` added to the diagonal. It finds each pivot from the
/// sum of its row, which does not cancel. So a shift far below the entries still counts in full,
/// and a singular matrix shows. `line` has `load(j)`, `store(j, value)` and room for a `ratio(j)`.
template <class Math, class Real, class Number, class Line>
GRIDLOOM_ARITHMETIC void solve_tridiagonal(const MatrixRow<Real>* rows, std::uint32_t n,
                                           const Number& shift, const Line& line) {
  constexpr Real epsilon = std::numeric_limits<Real>::epsilon();
  Number shift_error = shift * (4 * epsilon);
  Math::drop_sign(shift_error);
  Complex<Number> last{};
  Number share{};  // The last row's sum over its pivot, once `below` has been eliminated.
  Number error{};  // A bound on the rounding in that.
  MatrixRow<Real> next = rows[0];
  for (std::uint32_t j = 0; j < n; ++j) {
    const MatrixRow<Real> row = next;
    next = rows[j + 1 < n ? j + 1 : j];  // A GPU's thread would otherwise wait for each.
    const Number lost = share * row.below;
    const Number sum = shift + row.sum - lost;
    Number new_error = lost * (4 * epsilon);
    error = error * row.below;
    Math::drop_sign(new_error);
    Math::drop_sign(error);
    error = error + new_error + shift_error + row.error;
    Number inverse = sum - row.above;
    if (j + 1 < n) {
      inverse = Real{1} / inverse;
    } else {
      Math::invert(inverse, error);
    }
    last = times(line.load(j) - times(last, row.below), inverse);
    line.store(j, last);
    const Number ratio = inverse * row.above;
    line.ratio(j) = ratio;
    share = sum * inverse;
    error = error * inverse * ratio;
  }
  for (std::uint32_t j = n - 1; j-- > 0;) {
    last = line.load(j) - times(last, line.ratio(j));
    line.store(j, last);
  }
}

}  // namespace gridloom::kernels
