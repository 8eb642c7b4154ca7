#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "kernels/fft/line.hpp"
#include "kernels/fft/multiplier.hpp"
#include "kernels/host_fft/prefetcher.hpp"

namespace gridloom::kernels::host_fft {

inline constexpr int most_lanes = 16;

/// The lines in memory that fill a vector's lanes, counted in real numbers. Lanes that are left
/// over repeat the last line, so they raise no floating-point trap that it does not.
template <class Real>
struct Lanes {
  Real* data = nullptr;
  std::array<std::int64_t, most_lanes> starts{};
  std::int64_t stride = 0;    ///< Between a line's cells.
  int parts = 2;              ///< Of a cell: 1 if it is real.
  bool are_adjacent = false;  ///< Whether each line starts one cell after the last.
};

/// Two lines with a product between them. The buffer holds the first, the second, and spare room.
template <class Real>
struct Convolution {
  const Line<Real>* forward;
  const Line<Real>* backward;
  bool is_complex;  ///< Its modes.
  std::size_t modes;
  Place backward_at;
  Place spare_at;
  Place size;
  std::vector<Place> in_order;  ///< 0, 1, 2 and so on, for each real number of the modes.
};

/// A multiplier, for the lines that fill a vector's lanes.
template <class Real>
struct LaneTerms {
  const Multiplier* multiplier;
  /// Those along the lines, or null.
  const Complex<Real>* factors;
  const Complex<Real>* divisors;
  Lanes<Real> values;
  /// The product and the sum of those along the other axes.
  std::array<Complex<Real>, most_lanes> factor_by_line{};
  std::array<Complex<Real>, most_lanes> divisor_by_line{};
};

/// The transforms' vector code for one instruction set.
template <class Real>
struct Vectors {
  /// Loads the lines into `buffer`, which is aligned to 128 bytes, runs `line`, and stores the
  /// result times `factor`. Between butterflies it advances `prefetcher`.
  using Transform = void (*)(const Line<Real>& line, const Lanes<Real>& from, const Lanes<Real>& to,
                             Real factor, Real* buffer, Prefetcher& prefetcher);
  using Convolve = void (*)(const Convolution<Real>& lines, const LaneTerms<Real>& terms,
                            const Lanes<Real>& from, const Lanes<Real>& to, Real factor,
                            Real* buffer, Prefetcher& prefetcher);

  int lanes;
  int registers;
  Transform transform;
  Convolve convolve;
  /// These two are for the first lane alone.
  Transform transform_split;
  Convolve convolve_split;
  /// Only the operations of a split line.
  void (*run_split)(const Line<Real>& line, Real* buffer);
};

/// The best version that this CPU runs.
template <class Real>
const Vectors<Real>& dispatch_vectors();

/// The same, but AVX2 in place of AVX-512.
template <class Real>
const Vectors<Real>& dispatch_narrow_vectors();

}  // namespace gridloom::kernels::host_fft
