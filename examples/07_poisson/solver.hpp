#pragma once

#include <gridloom/fft.hpp>

#include "common/fields.hpp"
#include "kernels.hpp"
#include "problem.hpp"

namespace poisson {

/// A direct solver for the seven-point Laplacian. Fourier modes, or cosines between walls, are the
/// eigenvectors of the second difference on even cells. So transforming X and Y leaves one
/// tridiagonal system along Z for each horizontal mode.
///
/// All members are collective.
class Solver {
 public:
  Solver(const gl::Context& context, const Problem& problem, const gl::Layout& layout);

  /// On a GPU, only enqueues the work.
  void solve(const gl::Array<double>& f, gl::Array<double>& p);

 private:
  void factor(const Problem& problem);

  gl::Context context_;
  gl::Fft<double> fft_;
  gl::Array<std::complex<double>> modes_;
  gl::Array<double> inverse_pivots_;
  gl::Array<double> below_, above_;
};

}  // namespace poisson
