#pragma once

#include <array>
#include <cstdint>

#include "kernels/fft/line.hpp"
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

/// The transforms' vector code for one instruction set.
template <class Real>
struct Vectors {
  /// Loads the lines into `buffer`, which is aligned to 128 bytes, runs `line`, and stores the
  /// result times `factor`. Between butterflies it advances `prefetcher`.
  using Transform = void (*)(const Line<Real>& line, const Lanes<Real>& from, const Lanes<Real>& to,
                             Real factor, Real* buffer, Prefetcher& prefetcher);

  int lanes;
  int registers;
  Transform transform;
  Transform transform_split;  ///< For the first lane alone.
  /// Only the operations of a split line.
  void (*run_split)(const Line<Real>& line, Real* buffer);
};

/// The best version that this CPU runs.
template <class Real>
const Vectors<Real>& dispatch_vectors();

}  // namespace gridloom::kernels::host_fft
