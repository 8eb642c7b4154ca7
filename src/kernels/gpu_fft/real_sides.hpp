// Device code: the modes of an even real line, and the cells of an odd one.
#pragma once

#include <cstdint>
#include <kernel_dialect.hpp>

#include "kernels/gpu_fft/parts.hpp"

namespace gridloom::kernels::gpu_fft {

template <class Real>
GRIDLOOM_DEVICE Complex<Real> root_of(const Work<Real>& work, const Side& side, std::uint32_t k) {
  return value_of(
      static_cast<const Point<Real>*>(side.roots.in(work.tile.tables[Table::of_sides]))[k]);
}

/// The modes of item `u` of a real line whose DFT has `n` points: each k, and then its n - k.
struct PairsOfItem {
  static constexpr int count = 2 * Side::unrolled(Side::pairs);

  [[nodiscard]] GRIDLOOM_DEVICE std::uint32_t mode(int i) const {
    const std::uint32_t k = part_of_item(side, u, i / 2);
    return i % 2 == 0 ? k : n - k;
  }
  /// Modes 0 and n are both in the first point.
  [[nodiscard]] GRIDLOOM_DEVICE std::uint32_t point(int i) const {
    return i % 2 != 0 && mode(i) == n ? 0 : mode(i);
  }
  /// Whether it also has mode n / 2, which pairs with itself.
  [[nodiscard]] GRIDLOOM_DEVICE bool has_middle() const { return u == 0 && n % 2 == 0; }

  const Side& side;
  std::uint32_t n;
  std::uint32_t u;
};

/// The modes of a real line become the conjugate points of the complex line that packs it. As in
/// NumPy, the imaginary parts of the first and the last mode do not count.
template <class Real>
GRIDLOOM_DEVICE void load_pairs(const Work<Real>& work, const TileLine<Real>& line,
                                std::uint32_t u) {
  const Side& side = work.pass.in;
  const PairsOfItem pairs{side, work.pass.points, u};
  const auto middle = [&](int /*i*/) { return pairs.n / 2; };
  Complex<Real> modes[pairs.count];
  Complex<Real> alone[1];
  load_points(
      work, line, [&](int i) { return pairs.mode(i); }, modes);
  if (pairs.has_middle()) load_points(work, line, middle, alone);
  const auto places = places_of<pairs.count>(work, side, [&](int i) { return pairs.point(i); });
  each_part<Side::pairs>(side, u, [&](int r, std::uint32_t k) {
    Complex<Real> low = modes[2 * r];
    Complex<Real> high = conjugate(modes[2 * r + 1]);
    if (r == 0 && k == 0) {
      low = {low.re * side.end_weight, 0};
      high = {high.re * side.end_weight, 0};
    }
    const Complex<Real> even = low + high;
    const Complex<Real> odd = times_minus_i((low - high) * conjugate(root_of(work, side, k)));
    modes[2 * r] = conjugate(even - odd);
    modes[2 * r + 1] = even + odd;
  });
  each_part_once<Side::pairs>(side, u, [&](int r, std::uint32_t k) {
    line.points[places[2 * r]] = point_of(modes[2 * r]);
    if (k > 0) line.points[places[2 * r + 1]] = point_of(modes[2 * r + 1]);
  });
  if (pairs.has_middle()) {
    line.points[places_of<1>(work, side, middle)[0]] = point_of(alone[0] + alone[0]);
  }
}

/// Yields twice the modes of the real line that the points pack.
template <class Real>
GRIDLOOM_DEVICE void store_pairs(const Work<Real>& work, bool is_aligned,
                                 const TileLine<Real>& line, std::uint32_t u) {
  const Side& side = work.pass.out;
  const PairsOfItem pairs{side, work.pass.points, u};
  const Owners<Real> owners(work, line);
  const auto places = places_of<pairs.count>(work, side, [&](int i) { return pairs.point(i); });
  Complex<Real> modes[pairs.count];
  each_part<Side::pairs>(side, u, [&](int r, std::uint32_t k) {
    const Real weight = k == 0 ? side.end_weight : 1;
    const Complex<Real> low = value_of(line.points[places[2 * r]]);
    const Complex<Real> high = conjugate(value_of(line.points[places[2 * r + 1]]));
    const Complex<Real> odd = times_minus_i((low - high) * root_of(work, side, k));
    modes[2 * r] = scaled(low + high + odd, weight);
    modes[2 * r + 1] = scaled(conjugate(low + high - odd), weight);
  });
  store_points(
      work, owners, is_aligned, modes, [&](int i) { return pairs.mode(i); },
      2 * count_parts(side, u));
  if (!pairs.has_middle()) return;
  const auto middle = [&](int /*i*/) { return pairs.n / 2; };
  const Complex<Real> point = value_of(line.points[places_of<1>(work, side, middle)[0]]);
  const Complex<Real> alone[1] = {conjugate(point + point)};
  store_points(work, owners, is_aligned, alone, middle);
}

template <class Real>
GRIDLOOM_DEVICE void load_reals(const Work<Real>& work, const TileLine<Real>& line,
                                std::uint32_t u) {
  constexpr int count = Side::unrolled(Side::reals);
  const Side& side = work.pass.in;
  const Source<Real> source(work, line);
  Real values[count];
  each_part<Side::reals>(
      side, u, [&](int r, std::uint32_t k) { values[r] = source.number(source.cell(k)); });
  const auto places = places_of<count>(work, side, [&](int r) { return part_of_item(side, u, r); });
  each_part_once<Side::reals>(side, u, [&](int r, std::uint32_t /*k*/) {
    line.points[places[r]] = {values[r], 0};
  });
}

template <class Real>
GRIDLOOM_DEVICE void store_reals(const Work<Real>& work, const TileLine<Real>& line,
                                 std::uint32_t u) {
  constexpr int count = Side::unrolled(Side::reals);
  const Side& side = work.pass.out;
  const auto point_at = [&](int r) { return part_of_item(side, u, r); };
  const auto places = places_of<count>(work, side, point_at);
  Real values[count];
  GRIDLOOM_UNROLL
  for (int r = 0; r < count; ++r) values[r] = line.points[places[r]].re;
  const Owners<Real> owners(work, line);
  const int parts = count_parts(side, u);
  each_address<count>(owners, point_at, [&](int r, Real* at) {
    if (r < parts) owners.store_real(at, values[r]);
  });
}

}  // namespace gridloom::kernels::gpu_fft
