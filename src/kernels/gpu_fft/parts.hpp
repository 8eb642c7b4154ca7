// Device code: the few points, pairs or sums that make one item of a Side.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <kernel_dialect.hpp>

#include "kernels/gpu_fft/multiply.hpp"

namespace gridloom::kernels::gpu_fft {

/// Part `r` of item `u`. Spare ones repeat the line's last.
/// A branch in their place would let each load begin only when the one before has ended.
GRIDLOOM_DEVICE std::uint32_t part_of_item(const Side& side, std::uint32_t u, int r) {
  return least_of(u + r * side.spread.per_line.value, side.count - 1);
}

/// Calls `visit(r, k)` for each of those.
template <Side::Method method, class Visit>
GRIDLOOM_DEVICE void each_part(const Side& side, std::uint32_t u, const Visit& visit) {
  GRIDLOOM_UNROLL
  for (int r = 0; r < Side::unrolled(method); ++r) visit(r, part_of_item(side, u, r));
}

/// How many of them are not spare.
GRIDLOOM_DEVICE int count_parts(const Side& side, std::uint32_t u) {
  std::uint32_t parts = side.count - u + side.spread.per_line.value - 1;
  side.spread.per_line.split(parts);
  return static_cast<int>(parts);
}

/// Calls `visit(r, k)` for those alone.
template <Side::Method method, class Visit>
GRIDLOOM_DEVICE void each_part_once(const Side& side, std::uint32_t u, const Visit& visit) {
  GRIDLOOM_UNROLL
  for (int r = 0; r < Side::unrolled(method); ++r) {
    const std::uint32_t k = u + r * side.spread.per_line.value;
    if (k < side.count) visit(r, k);
  }
}

/// Where the points `point_of(r)` lie in a line of the tile.
template <int count, class Real, class PointOf>
GRIDLOOM_DEVICE std::array<std::uint32_t, count> places_of(const Work<Real>& work, const Side& side,
                                                           const PointOf& point_of) {
  std::array<std::uint32_t, count> places;
  GRIDLOOM_UNROLL
  for (int r = 0; r < count; ++r) places[r] = point_of(r);
  if (!side.places.exists()) return places;
  const std::uint16_t* const table = side.places.in(work.tile.tables[Table::of_sides]);
  GRIDLOOM_UNROLL
  for (int r = 0; r < count; ++r) places[r] = table[places[r]];
  return places;
}

/// Calls `use(load)`, where `load(point)` gives a point of the line in the source.
template <class Real, class Use>
GRIDLOOM_DEVICE void with_source(const Work<Real>& work, const TileLine<Real>& line,
                                 const Use& use) {
  const Source<Real> source(work, line);
  const bool is_complex = work.pass.in.is_complex;
  if (has_aligned_source(work)) {
    return use([&](std::uint32_t point) { return source.aligned(source.point(point)); });
  }
  use([&](std::uint32_t point) {
    const Real* at = source.point(point);
    return Complex<Real>{source.number(at),
                         source.number(at + (is_complex ? 1 : source.cell_stride))};
  });
}

/// Loads `values[r]` from point `point_of(r)` of the line in the source.
template <class Real, int count, class PointOf>
GRIDLOOM_DEVICE void load_points(const Work<Real>& work, const TileLine<Real>& line,
                                 const PointOf& point_of, Complex<Real> (&values)[count]) {
  const Pass& pass = work.pass;
  const KeptModes kept = work.truncates(pass.in) ? pass.kept : KeptModes{};
  const auto cell_of = [&](int r) {
    return work.is_plain ? point_of(r) : kept.cell_or_first(point_of(r));
  };
  with_source(work, line, [&](const auto& load) {
    GRIDLOOM_UNROLL
    for (int r = 0; r < count; ++r) values[r] = load(cell_of(r));
  });
  if (work.multiplies_source()) {
    // A few at a time leave registers for their terms.
    constexpr int few = std::min(count, 4);
    const LineMultiplier<Real> multiplier(work, line);
    GRIDLOOM_UNROLL
    for (int first = 0; first < count; first += few) {
      multiplier.template apply<few>(values + first, [&](int r) { return cell_of(first + r); });
    }
  }
  if (!work.truncates(pass.in)) return;
  GRIDLOOM_UNROLL
  for (int r = 0; r < count; ++r) values[r] = if_kept(kept, point_of(r), values[r]);
}

}  // namespace gridloom::kernels::gpu_fft
