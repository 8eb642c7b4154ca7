// What comes before and after the DFT of a cosine or sine, as sparse matrices.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "kernels/fft/bases.hpp"

namespace gridloom::kernels::gpu_fft {

/// Weights, each with the index of the real number that it multiplies.
using Sum = std::vector<std::pair<std::uint32_t, double>>;

struct Sums {
  std::vector<Sum> before;  ///< Each real number of the DFT's points, from those of the line.
  std::vector<Sum> after;   ///< Each real number of the result, from those of the DFT's modes.
  double factor = 1;
};

/// A cosine or sine must be of real cells.
Sums sums_for(const LineKind& kind);

}  // namespace gridloom::kernels::gpu_fft
