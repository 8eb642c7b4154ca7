#pragma once

#include <functional>
#include <optional>
#include <string>

#include "bench/backend.hpp"
#include "geometry/view.hpp"

namespace gridloom::cli {

/// This rank's cells of a field or a spectrum.
struct Cells {
  Box box;
  geometry::View view;
  Bytes memory;
};

/// One library's unscaled transforms. Either may overwrite its input.
struct FftRunner {
  std::string name;
  Cells field;
  Cells spectrum;
  std::function<void()> forward;
  std::function<void()> backward;
  /// If the case has a multiplier. It goes from `field` to `result`, and divides by k² + 1.
  std::function<void()> convolve{};
  Cells result{};
  /// If the case is of these. The first goes from `spectrum` to `field`.
  std::function<void()> forward_adjoint{};
  std::function<void()> backward_adjoint{};
};

// Both are collective, and throw `unsupported` on all ranks if they cannot run the case.

/// FFTW-MPI with FFTW_MEASURE and transposed output.
FftRunner plan_fftw_mpi(Backend& backend, const Case& which);
/// One three-dimensional plan of the GPU vendor's library, in a job of one rank.
FftRunner plan_vendor_fft(Backend& backend, const Case& which);

/// Sets each of a spectrum's complex `cells` to `value(cell)`.
void fill_modes(const Cells& cells, Backend& backend, const FftType& type,
                const std::function<double(const Extents&)>& value);

/// Collective. Convolves a known field, and throws at a wrong cell.
void check_convolution(const FftRunner& runner, Backend& backend, const Case& which);

/// Collective. Runs both directions, each from known values, and throws at a wrong cell. Leaves
/// zeros behind, which no number of unscaled cycles can overflow.
void check_fft(const FftRunner& runner, Backend& backend, const Case& which);
/// The same for their adjoints.
void check_adjoints(const FftRunner& runner, Backend& backend, const Case& which);

}  // namespace gridloom::cli
