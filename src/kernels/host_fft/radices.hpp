// How a length is cut into passes.
#pragma once

#include <cstdint>
#include <vector>

namespace gridloom::kernels::host_fft {

/// The fastest radices for `n > 1`, in the order of their passes. There are none if it has a prime
/// factor that is better done as a convolution.
std::vector<int> radices_of(std::int64_t n, int registers);

/// The fastest length from `least` on that has no prime factor above 7.
std::int64_t fast_length(std::int64_t least, int registers);

}  // namespace gridloom::kernels::host_fft
