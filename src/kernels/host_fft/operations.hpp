// The arithmetic of a line's operations. `Number` is `Real`, or the compiler's vector of those.
// Everything is inlined into vectors.cpp, and so compiled for each instruction set.
#pragma once

#include <cstddef>

#include "kernels/fft/pointwise.hpp"
#include "kernels/host_fft/prefetcher.hpp"

namespace gridloom::kernels::host_fft {

/// One butterfly of a pass.
template <class Number, class Real, bool has_twiddles>
struct PassPoints {
  Number* first;
  std::size_t stride;
  const Complex<Real>* twiddles;

  GRIDLOOM_ARITHMETIC Complex<Number> load(int j) const { return complex_at(first + j * stride); }
  GRIDLOOM_ARITHMETIC void store(int k, const Complex<Number>& mode) const {
    put(first + k * stride, has_twiddles && k > 0 ? mode * twiddles[k - 1] : mode);
  }
};

template <int radix, class Number, class Real>
GRIDLOOM_ARITHMETIC void run_pass(const Pass<Real>& pass, Number* buffer, Prefetcher& prefetcher) {
  const std::size_t count = pass.count;
  if (count == 1) {
    for (const Place block : pass.blocks) {
      butterfly<Real, radix>(PassPoints<Number, Real, false>{buffer + block, 2, nullptr});
      prefetcher.advance(radix);
    }
    return;
  }
  const std::size_t stride = pass.stride;
  for (const Place block : pass.blocks) {
    const Complex<Real>* twiddles = pass.twiddles.data();
    for (std::size_t j = 0; j < count; ++j, twiddles += radix - 1) {
      butterfly<Real, radix>(
          PassPoints<Number, Real, true>{buffer + block + 2 * j, stride, twiddles});
      prefetcher.advance(radix);
    }
  }
}

/// As `odd_dft`, with loops. It sums two pairs of modes at a time, which hides the latency.
template <class Number, class Real>
GRIDLOOM_ARITHMETIC void prime_butterfly(const Pass<Real>& pass, Number* first) {
  const int half = pass.radix / 2;
  const auto at = [&](int j) { return first + j * std::size_t{pass.stride}; };
  Complex<Number> sums[largest_radix / 2];
  Complex<Number> differences[largest_radix / 2];
  const Complex<Number> zeroth = complex_at(first);
  Complex<Number> total = zeroth;
  for (int j = 0; j < half; ++j) {
    const Complex<Number> a = complex_at(at(j + 1));
    const Complex<Number> b = complex_at(at(2 * half - j));
    sums[j] = a + b;
    differences[j] = a - b;
    total = total + sums[j];
  }
  put(first, total);
  for (int k = 0; k < half; k += 2) {
    Complex<Number> cosines[2]{zeroth, zeroth};
    Complex<Number> sines[2]{};
    for (int j = 0; j < half; ++j) {
      GRIDLOOM_UNROLL
      for (int i = 0; i < 2; ++i) {
        const Complex<Real>& root = pass.roots[(k + i) * half + j];
        cosines[i] = cosines[i] + scaled(sums[j], root.re);
        sines[i] = sines[i] + scaled(differences[j], root.im);
      }
    }
    GRIDLOOM_UNROLL
    for (int i = 0; i < 2; ++i) {
      if (k + i == half) break;
      put(at(k + i + 1), cosines[i] - times_minus_i(sines[i]));
      put(at(2 * half - k - i), cosines[i] + times_minus_i(sines[i]));
    }
  }
}

template <class Number, class Real>
GRIDLOOM_ARITHMETIC void run_prime_pass(const Pass<Real>& pass, Number* buffer,
                                        Prefetcher& prefetcher) {
  for (const Place block : pass.blocks) {
    for (std::size_t j = 0; j < pass.count; ++j) {
      prime_butterfly(pass, buffer + block + 2 * j);
      for (int k = 1; j > 0 && k < pass.radix; ++k) {
        Number* mode = buffer + block + 2 * j + k * std::size_t{pass.stride};
        put(mode, complex_at(mode) * pass.twiddles[j * (pass.radix - 1) + k - 1]);
      }
      prefetcher.advance(pass.radix);
    }
  }
}

}  // namespace gridloom::kernels::host_fft
