#include "schedule/fft_problem.hpp"

#include <cmath>
#include <numbers>

#include "geometry/boxes.hpp"
#include "support/integer.hpp"

namespace gridloom::schedule {
namespace {

/// The period of the sequence that `n` cells stand for.
double logical_length(Basis basis, double n) {
  if (basis == Basis::fourier) return n;
  return 2 * (basis == Basis::dct1 ? n - 1 : basis == Basis::dst1 ? n + 1 : n);
}

double lowest_wavenumber(Basis basis) {
  switch (basis) {
    case Basis::fourier:
    case Basis::dct1:
    case Basis::dct2:
      return 0;
    case Basis::dst1:
    case Basis::dst2:
      return 1;
    default:
      return 0.5;
  }
}

}  // namespace

std::int64_t FftProblem::pencil_bytes() const {
  return geometry::whole(spectrum_extents).volume() / field.decomposition().ranks() *
         element_bytes(types.is_spectrum_complex);
}

std::int64_t FftProblem::spare_bytes() const { return std::max(pencil_bytes() / 8, 512 * kib); }

double FftProblem::factor(Direction direction) const {
  double cells = 1;
  for (const int axis : axes) {
    cells *= logical_length(bases[axis], static_cast<double>(extents()[axis]));
  }
  if (scaling == Scaling::symmetric || scaling == Scaling::orthonormal) return 1 / std::sqrt(cells);
  const bool is_forwards = (direction == forward) != is_adjoint;
  return scaling == (is_forwards ? Scaling::forward : Scaling::backward) ? 1 / cells : 1;
}

double FftProblem::wavenumber(int axis, std::int64_t mode, const WavenumberOptions& options) const {
  const std::int64_t n = modes[axis];
  const bool is_nyquist = is_fourier(axis) && 2 * mode == n;
  if (!contains(axes, axis) || (is_nyquist && options.nyquist == Nyquist::zero)) return 0;
  if (is_fourier(axis) && axis != real_axis && 2 * mode >= n) mode -= n;
  const double count = static_cast<double>(mode) + lowest_wavenumber(bases[axis]);
  if (!options.length) return count;
  return count * (is_fourier(axis) ? 2 : 1) * std::numbers::pi / *options.length;
}

double FftProblem::weight(int axis, std::int64_t mode) const {
  if (axis == real_axis) return mode == 0 || 2 * mode == modes[axis] ? 1 : 2;
  const Ends ends = scaling == Scaling::orthonormal ? Ends{} : weighted_ends(bases[axis]);
  return (ends.first && mode == 0) || (ends.last && mode == extents()[axis] - 1) ? 0.5 : 1;
}

Order FftProblem::order_for(const AxisList<int>& transformed, std::optional<int> fastest) const {
  Order order;
  const auto add = [&](int axis) {
    if (!contains(order, axis)) order.push_back(axis);
  };
  if (fastest) add(*fastest);
  for (const int axis : transformed) {
    if (is_fourier(axis)) add(axis);
  }
  for (const int axis : transformed) add(axis);
  for (const int axis : field.options().order) add(axis);
  return order;
}

}  // namespace gridloom::schedule
