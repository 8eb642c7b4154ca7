// The arithmetic of a time step, written once for the CPU and the GPU. A kernel is called for every
// (i, j, k) below its `count`, in any order.
#pragma once

#include <cstdint>
#include <string>
#include <variant>

#ifdef __CUDACC__
#define HEAT_ANYWHERE __host__ __device__
#else
#define HEAT_ANYWHERE
#endif

namespace heat {

using Index = std::int64_t;

/// One value for each axis in memory order: `i` is the fastest.
struct Triple {
  Index i, j, k;
};

/// A rank's part of a field.
struct Field {
  double* first_owned;
  Triple stride;

  HEAT_ANYWHERE double& operator()(Index i, Index j, Index k) const {
    return first_owned[i * stride.i + j * stride.j + k * stride.k];
  }
};

/// change = dt Laplacian(u), for one cell. Reads the ghosts of `u`.
struct Residual {
  Triple count;
  Field u;
  Field change;
  double dt_over_h2;

  HEAT_ANYWHERE void operator()(Index i, Index j, Index k) const {
    const double neighbours = u(i - 1, j, k) + u(i + 1, j, k) + u(i, j - 1, k) + u(i, j + 1, k) +
                              u(i, j, k - 1) + u(i, j, k + 1);
    change(i, j, k) = dt_over_h2 * (neighbours - 6 * u(i, j, k));
  }
};

/// Solves (1 + 2s) x[m] - s (x[m - 1] + x[m + 1]) = change[m] in place by the Thomas algorithm, for
/// the line that starts at one cell. All lines have the same matrix, so its pivots are given.
struct Sweep {
  Triple count;
  Field change;
  Index length;
  Index step;
  double s;
  const double* inverse_pivots;

  HEAT_ANYWHERE void operator()(Index i, Index j, Index k) const {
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
  Field u;
  Field change;

  HEAT_ANYWHERE void operator()(Index i, Index j, Index k) const { u(i, j, k) += change(i, j, k); }
};

using Kernel = std::variant<Residual, Sweep, Update>;

void run_on_cpu(const Kernel& kernel);
/// Enqueues the kernel in the default stream.
void run_on_gpu(const Kernel& kernel);

/// Makes one of the node's GPUs current. Returns why it cannot, or nothing.
std::string select_gpu(int rank_in_node);

}  // namespace heat
