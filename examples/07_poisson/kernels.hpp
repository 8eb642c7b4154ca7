#pragma once

#include <variant>

#include "common/kernel.hpp"

namespace poisson {

using namespace example;

/// Solves below[m] x[m - 1] + diagonal[m] x[m] + above[m] x[m + 1] = modes[m] in place by the
/// Thomas algorithm, for the line along Z of one horizontal mode. The diagonal is given by its
/// pivots.
struct SolveLine {
  Triple count;
  Field<Complex> modes;
  Field<double> inverse_pivots;  ///< In the same layout as the modes.
  Index length;
  Index step;
  const double* below;
  const double* above;

  ANYWHERE void operator()(Index i, Index j, Index k) const {
    Complex* const line = &modes(i, j, k);
    const double* const inverse = &inverse_pivots(i, j, k);
    Complex x{};
    for (Index m = 0; m < length; ++m) {
      x = inverse[m * step] * (line[m * step] - below[m] * x);
      line[m * step] = x;
    }
    for (Index m = length - 2; m >= 0; --m) {
      x = line[m * step] - above[m] * inverse[m * step] * x;
      line[m * step] = x;
    }
  }
};

using Kernel = std::variant<SolveLine>;

}  // namespace poisson
