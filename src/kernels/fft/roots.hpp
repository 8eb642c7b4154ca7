#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <vector>

#include "kernels/fft/butterfly.hpp"

namespace gridloom::kernels {

using Exact = Complex<long double>;

template <class Real>
Complex<Real> rounded(const Exact& value) {
  return {static_cast<Real>(value.re), static_cast<Real>(value.im)};
}

/// exp(-2πik / n) in long double. Each is the product of two entries of short tables, since a sine
/// for each of a million points would take most of the planning.
class Roots {
 public:
  explicit Roots(std::int64_t n) : n_(n), low_bits_(std::bit_width<std::uint64_t>(n) / 2) {
    const auto root = [&](std::int64_t k) {
      const long double angle = std::numbers::pi_v<long double> / 2 * k / n;
      return Exact{std::cos(angle), -std::sin(angle)};
    };
    for (std::int64_t k = 0; k < 1 << low_bits_; ++k) low_.push_back(root(k));
    for (std::int64_t k = 0; k < n; k += 1 << low_bits_) high_.push_back(root(k));
  }

  /// For any `k >= 0`. Quarter turns are exact.
  Exact operator()(std::int64_t k) const {
    const std::int64_t rest = 4 * k % n_;
    Exact root = high_[rest >> low_bits_] * low_[rest & ((1 << low_bits_) - 1)];
    for (std::int64_t turns = 4 * k / n_ % 4; turns > 0; --turns) root = times_minus_i(root);
    return root;
  }

 private:
  std::int64_t n_;
  int low_bits_;
  std::vector<Exact> low_;  ///< In steps of a quarter turn over n.
  std::vector<Exact> high_;
};

}  // namespace gridloom::kernels
