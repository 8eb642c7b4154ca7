// Every basis and type of line, in terms of a forward complex DFT.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include <gridloom/fft_kinds.hpp>

#include "kernels/fft/kept_modes.hpp"
#include "kernels/fft/line.hpp"

namespace gridloom::kernels {

/// What is done to each line along one axis.
struct LineKind {
  Basis basis = Basis::fourier;  ///< Of the forward direction.
  std::int64_t length = 0;       ///< In the field.
  bool is_forward = true;
  bool reads_complex = true;
  bool yields_complex = true;
  bool is_orthonormal = false;
  /// Whether on the host it must round alike however it lies in memory, and so always run the same
  /// code.
  bool is_reproducible = false;
  /// Whether the host does lines one by one, each as a matrix. They must be long.
  bool is_split = false;
  /// Whether it is weighted so as to be the adjoint of the other direction.
  bool is_adjoint = false;
  /// Whether it leaves the line as it is.
  bool is_identity = false;
  /// By how many cells the spectrum's grid is shorter.
  std::int64_t dropped = 0;

  auto operator<=>(const LineKind&) const = default;
};

/// Those of its modes that lie in the spectrum.
KeptModes kept_modes(const LineKind& kind);

/// `size` as a place. It refuses a line whose buffer would be too large for those.
Place checked_size(std::int64_t size);

/// Gives the forward complex DFT of a length.
template <class Real>
using DftOf = std::function<std::shared_ptr<const Line<Real>>(std::int64_t)>;

/// The unnormalised transform. A real one ignores the imaginary parts that must be zero.
template <class Real>
Line<Real> plan_line(const DftOf<Real>& dft_of, const LineKind& kind);

}  // namespace gridloom::kernels
