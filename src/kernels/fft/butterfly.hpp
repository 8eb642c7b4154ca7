// Forward DFTs of up to 16 points, in registers. They are generic in the number type: a float or a
// double in a GPU's thread, or a vector of them on the host, whose lanes belong to different lines.
#pragma once

#include <numbers>

// A kernel's dialect has defined these before.
#ifdef GRIDLOOM_DEVICE
#define GRIDLOOM_ARITHMETIC GRIDLOOM_DEVICE
#else
#define GRIDLOOM_ARITHMETIC [[gnu::always_inline]] inline
#define GRIDLOOM_UNROLL _Pragma("GCC unroll 16")
#endif

namespace gridloom::kernels {

inline constexpr int largest_butterfly = 16;

template <class Number>
struct Complex {
  Number re;
  Number im;
};

template <class Number>
GRIDLOOM_ARITHMETIC Complex<Number> operator+(const Complex<Number>& a, const Complex<Number>& b) {
  return {a.re + b.re, a.im + b.im};
}

template <class Number>
GRIDLOOM_ARITHMETIC Complex<Number> operator-(const Complex<Number>& a, const Complex<Number>& b) {
  return {a.re - b.re, a.im - b.im};
}

template <class Number, class Factor>
GRIDLOOM_ARITHMETIC Complex<Number> operator*(const Complex<Number>& a, const Complex<Factor>& b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

template <class Number, class Real>
GRIDLOOM_ARITHMETIC Complex<Number> scaled(const Complex<Number>& a, Real factor) {
  return {a.re * factor, a.im * factor};
}

template <class Number>
GRIDLOOM_ARITHMETIC Complex<Number> conjugate(const Complex<Number>& a) {
  return {a.re, -a.im};
}

template <class Number>
GRIDLOOM_ARITHMETIC Complex<Number> times_minus_i(const Complex<Number>& a) {
  return {a.im, -a.re};
}

/// exp(-2πik / n) for each k, summed as a power series while compiling.
template <class Real, int n>
struct ConstantRoots {
  constexpr ConstantRoots() {
    for (int k = 0; k < n; ++k) {
      const long double angle = 2 * std::numbers::pi_v<long double> * (2 * k > n ? k - n : k) / n;
      Complex<long double> term{1, 0};
      Complex<long double> sum{0, 0};
      for (int power = 1; power < 40; ++power) {
        sum = {sum.re + term.re, sum.im + term.im};
        term = {term.im * angle / power, -term.re * angle / power};
      }
      at[k] = {static_cast<Real>(sum.re), static_cast<Real>(sum.im)};
    }
  }

  Complex<Real> at[n]{};
};

/// `x` times exp(-2πik / n). Unrolled callers know `k`, so only one branch is compiled.
template <class Real, int n, class Number>
GRIDLOOM_ARITHMETIC Complex<Number> rotated(const Complex<Number>& x, int k) {
  constexpr ConstantRoots<Real, n> roots;
  constexpr Real root_of_half = std::numbers::sqrt2_v<Real> / 2;
  if (k == 0) return x;
  if (4 * k == n) return times_minus_i(x);
  if (8 * k == n) return scaled(x + times_minus_i(x), root_of_half);
  if (8 * k == 3 * n) return scaled(times_minus_i(x) - x, root_of_half);
  return x * roots.at[k];
}

/// The outputs k and n - k share their sums over the inputs j and n - j.
template <class Real, int n, class Number>
GRIDLOOM_ARITHMETIC void odd_dft(Complex<Number> (&x)[n]) {
  constexpr ConstantRoots<Real, n> roots;
  const Complex<Number> first = x[0];
  Complex<Number> sums[n / 2 + 1];
  Complex<Number> differences[n / 2 + 1];
  GRIDLOOM_UNROLL
  for (int j = 1; j <= n / 2; ++j) {
    sums[j] = x[j] + x[n - j];
    differences[j] = x[j] - x[n - j];
    x[0] = x[0] + sums[j];
  }
  GRIDLOOM_UNROLL
  for (int k = 1; k <= n / 2; ++k) {
    Complex<Number> cosines = first + scaled(sums[1], roots.at[k].re);
    Complex<Number> sines = scaled(differences[1], roots.at[k].im);
    GRIDLOOM_UNROLL
    for (int j = 2; j <= n / 2; ++j) {
      cosines = cosines + scaled(sums[j], roots.at[j * k % n].re);
      sines = sines + scaled(differences[j], roots.at[j * k % n].im);
    }
    x[k] = cosines - times_minus_i(sines);
    x[n - k] = cosines + times_minus_i(sines);
  }
}

/// In place, for 1, 2, 4 or an odd prime.
template <class Real, int n, class Number>
GRIDLOOM_ARITHMETIC void small_dft(Complex<Number> (&x)[n]) {
  if constexpr (n == 2) {
    const Complex<Number> difference = x[0] - x[1];
    x[0] = x[0] + x[1];
    x[1] = difference;
  } else if constexpr (n == 4) {
    const Complex<Number> even[]{x[0] + x[2], x[0] - x[2]};
    const Complex<Number> odd[]{x[1] + x[3], times_minus_i(x[1] - x[3])};
    x[0] = even[0] + odd[0];
    x[1] = even[1] + odd[1];
    x[2] = even[0] - odd[0];
    x[3] = even[1] - odd[1];
  } else if constexpr (n > 1) {
    odd_dft<Real>(x);
  }
}

/// Reads input j as `points.load(j)`, and hands mode k to `points.store(k, value)`. All loads come
/// before the first store.
///
/// The radix is a product p q. If those are coprime, Good's order of the points needs no twiddles.
template <class Real, int radix, class Points>
GRIDLOOM_ARITHMETIC void butterfly(const Points& points) {
  using Value = decltype(points.load(0));
  constexpr int p = radix % 4 == 0 ? 4 : radix % 2 == 0 ? 2 : radix % 3 == 0 ? 3 : radix;
  constexpr int q = radix / p;
  constexpr bool is_coprime = radix != 8 && radix != 9 && radix != 16;
  Value between[p][q];
  GRIDLOOM_UNROLL
  for (int j = 0; j < q; ++j) {
    Value x[p];
    GRIDLOOM_UNROLL
    for (int i = 0; i < p; ++i) x[i] = points.load((q * i + (is_coprime ? p * j : j)) % radix);
    small_dft<Real>(x);
    GRIDLOOM_UNROLL
    for (int k = 0; k < p; ++k) between[k][j] = rotated<Real, radix>(x[k], is_coprime ? 0 : j * k);
  }
  GRIDLOOM_UNROLL
  for (int k = 0; k < p; ++k) {
    small_dft<Real>(between[k]);
    GRIDLOOM_UNROLL
    for (int m = 0; m < q; ++m) {
      const int mode = k + p * m;
      points.store(mode, between[k][is_coprime ? mode % q : m]);
    }
  }
}

}  // namespace gridloom::kernels
