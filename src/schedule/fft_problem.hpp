#pragma once

#include <algorithm>
#include <array>
#include <optional>

#include <gridloom/fft_kinds.hpp>

#include "schedule/schedule.hpp"

namespace gridloom::schedule {

/// A forward transform, a product, and the way back.
struct Convolution {
  geometry::Placement spectrum;  ///< Of the FFT. A multiplier's values lie so.
  bool has_several = false;      ///< Multipliers.
  std::optional<int> tridiagonal_axis{};
};

/// An FFT whose options have been checked.
struct FftProblem {
  detail::FftTypes types;
  geometry::Placement field;
  Extents modes;  ///< The extents of the grid whose spectrum is kept.
  Extents spectrum_extents;
  /// Those that are transformed, fastest in the field's memory first.
  AxisList<int> axes{};
  AxisList<Basis> bases{};
  std::optional<int> real_axis{};
  Scaling scaling = Scaling::backward;

  // As in FftOptions.
  std::optional<geometry::Placement> spectrum{};
  bool transposed = true;
  std::optional<int> whole_axis{};
  LayoutOptions storage{};
  bool preserve_input = true;
  bool may_fuse = true;
  bool reproducible = false;

  /// Each direction is then the adjoint of the other's transform.
  bool is_adjoint = false;
  std::optional<Convolution> convolution{};

  [[nodiscard]] const Extents& extents() const { return field.decomposition().extents(); }
  [[nodiscard]] bool is_fourier(int axis) const { return bases[axis] == Basis::fourier; }
  [[nodiscard]] std::int64_t element_bytes(bool is_complex) const {
    return types.real_bytes * (is_complex ? 2 : 1);
  }
  /// The modes of a line before any are dropped.
  [[nodiscard]] std::int64_t all_modes(int axis) const {
    return axis == real_axis ? extents()[axis] / 2 + 1 : extents()[axis];
  }
  /// An even share of the spectrum.
  [[nodiscard]] std::int64_t pencil_bytes() const;
  /// What the host may hold of planes, and again of strips, over all threads.
  [[nodiscard]] std::int64_t spare_bytes() const;
  /// What the transform in `direction` multiplies its result by.
  [[nodiscard]] double factor(Direction direction) const;
  [[nodiscard]] double wavenumber(int axis, std::int64_t mode,
                                  const WavenumberOptions& options) const;
  /// What the square of a mode counts for in the field's sum of squares.
  [[nodiscard]] double weight(int axis, std::int64_t mode) const;
  /// The order in which data is best kept where `transformed` are.
  [[nodiscard]] Order order_for(const AxisList<int>& transformed,
                                std::optional<int> fastest = {}) const;
};

inline bool contains(const AxisList<int>& axes, int axis) {
  return std::find(axes.begin(), axes.end(), axis) != axes.end();
}

/// The cosine or sine transform that undoes `basis`, but for scaling.
constexpr Basis inverse_of(Basis basis) {
  if (basis == Basis::dct2 || basis == Basis::dct3)
    return basis == Basis::dct2 ? Basis::dct3 : Basis::dct2;
  if (basis == Basis::dst2 || basis == Basis::dst3)
    return basis == Basis::dst2 ? Basis::dst3 : Basis::dst2;
  return basis;
}

/// Which of a line's two end points are meant.
struct Ends {
  bool first = false;
  bool last = false;
};

/// The modes that have twice the energy of the rest. An orthonormal transform divides them by the
/// root of 2, and its inverse first multiplies them again.
constexpr Ends weighted_ends(Basis basis) {
  return {basis == Basis::dct1 || basis == Basis::dct2,
          basis == Basis::dct1 || basis == Basis::dst2};
}

inline constexpr std::array basis_names{"fourier", "dct1", "dct2", "dct3", "dct4",
                                        "dst1",    "dst2", "dst3", "dst4"};

inline const char* name_of(Basis basis) { return basis_names.at(static_cast<std::size_t>(basis)); }

}  // namespace gridloom::schedule
