#pragma once

#include <optional>

#include <gridloom/fft.hpp>

#include "geometry/placement.hpp"
#include "group/agreement.hpp"

namespace gridloom::fft {

enum Direction { forward, backward };

/// What is to be computed, whoever owns which cells.
struct Problem {
  /// Refuses options that are wrong, and adds those that all ranks must share to `shared`.
  Problem(const geometry::Placement& field, detail::FftTypes element_types,
          const FftOptions& options, group::Shared& shared);

  /// Refuses the bases that a GPU lacks.
  void check_for_gpu() const;

  [[nodiscard]] bool is_fourier(int axis) const { return bases[axis] == Basis::fourier; }
  [[nodiscard]] std::int64_t element_bytes(bool is_complex) const {
    return types.real_bytes * (is_complex ? 2 : 1);
  }
  /// What the transform in `direction` multiplies its result by.
  [[nodiscard]] double factor(Direction direction) const;
  [[nodiscard]] double wavenumber(int axis, std::int64_t mode) const;

  detail::FftTypes types;
  Extents extents;
  Extents spectrum_extents;
  /// Those that are transformed, fastest in the field's memory first.
  AxisList<int> axes;
  AxisList<Basis> bases;
  std::optional<int> real_axis;
  Scaling scaling;
};

const char* to_string(Basis basis);

inline bool contains(const AxisList<int>& axes, int axis) {
  return std::find(axes.begin(), axes.end(), axis) != axes.end();
}

}  // namespace gridloom::fft
