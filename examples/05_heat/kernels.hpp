// The arithmetic of a time step, written once for the CPU and the GPU.
#pragma once

#include <variant>

#include "common/kernel.hpp"

namespace heat {

using namespace example;

/// change = dt Laplacian(u), for one cell. Reads the ghosts of `u`.
struct Residual {
  Triple count;
  Field<double> u;
  Field<double> change;
  double dt_over_h2;

  ANYWHERE void operator()(Index i, Index j, Index k) const {
    const double neighbours = u(i - 1, j, k) + u(i + 1, j, k) + u(i, j - 1, k) + u(i, j + 1, k) +
                              u(i, j, k - 1) + u(i, j, k + 1);
    change(i, j, k) = dt_over_h2 * (neighbours - 6 * u(i, j, k));
  }
};

/// Solves (1 + 2s) x[m] - s (x[m - 1] + x[m + 1]) = change[m] in place by the Thomas algorithm, for
/// the line that starts at one cell. All lines have the same matrix, so its pivots are given.
struct Sweep {
  Triple count;
  Field<double> change;
  Index length;
  Index step;
  double s;
  const double* inverse_pivots;

  ANYWHERE void operator()(Index i, Index j, Index k) const {
    double* const line = &change(i, j, k);
    double x = 0;
    for (Index m = 0; m < length; ++m) {
      x = (line[m * step] + s * x) * inverse_pivots[m];
      line[m * step] = x;
    }
    for (Index m = length - 2; m >= 0; --m) {
      x = line[m * step] + s * inverse_pivots[m] * x;
      line[m * step] = x;
    }
  }
};

/// u += change, for one cell.
struct Update {
  Triple count;
  Field<double> u;
  Field<double> change;

  ANYWHERE void operator()(Index i, Index j, Index k) const { u(i, j, k) += change(i, j, k); }
};

using Kernel = std::variant<Residual, Sweep, Update>;

}  // namespace heat
