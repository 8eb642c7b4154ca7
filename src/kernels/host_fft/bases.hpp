// Every basis and type of line, in terms of a forward complex DFT.
#pragma once

#include <cstdint>

#include <gridloom/fft_kinds.hpp>

#include "kernels/host_fft/dft.hpp"

namespace gridloom::kernels::host_fft {

/// What is done to each line along one axis.
struct LineKind {
  Basis basis = Basis::fourier;  ///< Of the forward direction.
  std::int64_t length = 0;       ///< In the field.
  bool is_forward = true;
  bool reads_complex = true;
  bool yields_complex = true;
  bool is_orthonormal = false;
  /// Whether it must round alike however it lies in memory, and so always run the same code.
  bool is_reproducible = false;
  /// Whether lines are done one by one, each as a matrix. They must be over `longest_unsplit`.
  bool is_split = false;

  auto operator<=>(const LineKind&) const = default;
};

/// The unnormalised transform. A real one ignores the imaginary parts that must be zero.
template <class Real>
Line<Real> plan_line(Dfts<Real>& dfts, const LineKind& kind);

}  // namespace gridloom::kernels::host_fft
