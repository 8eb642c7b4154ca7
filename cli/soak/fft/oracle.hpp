// Fields whose spectra are known from direct sums in long double.
#pragma once

#include <complex>
#include <cstdint>
#include <functional>
#include <vector>

#include <gridloom/fft_options.hpp>

namespace gridloom::testing {

using Exact = std::complex<long double>;
using Formula = std::function<Exact(const Extents& cell)>;

/// A field, and its unscaled spectrum.
struct Solution {
  Formula field;
  Formula spectrum;
  /// What an unscaled round trip multiplies by.
  long double round_trip = 1;
};

/// What cell `j` of `n` adds to mode `k`, before any division by the length.
Exact matrix_entry(Basis basis, Scaling scaling, std::size_t j, std::size_t k, std::size_t n);

/// A sum of products of random lines, one along each axis. The transform of such a product is the
/// product of the lines' transforms, so even a large array costs only one sum per line.
Solution random_solution(const Extents& extents, const FftOptions& options, bool is_complex,
                         std::uint64_t seed);

}  // namespace gridloom::testing
