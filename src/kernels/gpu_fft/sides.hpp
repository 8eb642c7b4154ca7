// Device code: moves a tile between arrays and its points, by each Side::Method.
#pragma once

#include <cstdint>
#include <kernel_dialect.hpp>

#include "kernels/gpu_fft/real_sides.hpp"
#include "kernels/gpu_fft/sum_sides.hpp"

namespace gridloom::kernels::gpu_fft {

/// By Side::points or Side::half.
template <class Real>
GRIDLOOM_DEVICE void load_as_points(const Work<Real>& work, const TileLine<Real>& line,
                                    std::uint32_t u) {
  constexpr int count = Side::unrolled(Side::points);
  const Side& side = work.pass.in;
  const bool is_half = side.method == Side::half;
  const auto point_at = [&](int r) { return part_of_item(side, u, r); };
  Complex<Real> values[count];
  load_points(work, line, point_at, values);
  if (is_half && u == 0) values[0] = {values[0].re * side.end_weight, 0};

  const auto put = [&](const auto& point_of, Real sign) {
    const auto places = places_of<count>(work, side, point_of);
    each_part_once<Side::points>(side, u, [&](int r, std::uint32_t /*k*/) {
      line.points[places[r]] = {values[r].re, values[r].im * sign};
    });
  };
  put(point_at, side.conjugates || is_half ? -1 : 1);
  if (is_half) put([&](int r) { return point_at(r) == 0 ? 0 : work.pass.points - point_at(r); }, 1);
}

template <class Real>
GRIDLOOM_DEVICE void store_as_points(const Work<Real>& work, bool is_aligned,
                                     const TileLine<Real>& line, std::uint32_t u) {
  constexpr int count = Side::unrolled(Side::points);
  const Side& side = work.pass.out;
  const auto point_at = [&](int r) { return part_of_item(side, u, r); };
  const auto places = places_of<count>(work, side, point_at);
  Complex<Real> values[count];
  GRIDLOOM_UNROLL
  for (int r = 0; r < count; ++r) values[r] = value_of(line.points[places[r]]);
  if (side.method == Side::half && u == 0) values[0] = {values[0].re * side.end_weight, 0};
  store_points(work, Owners<Real>(work, line), is_aligned, values, point_at, count_parts(side, u));
}

// Each method has a loop of its own, or else all would keep their constants in registers at once.

template <class Real>
GRIDLOOM_DEVICE void load_tile(const Work<Real>& work) {
  const auto each = [&](const auto& visit) { each_item(work, work.pass.in.spread, visit); };
  switch (work.pass.in.method) {
    case Side::pairs:
      return each([&](auto line, auto u) { load_pairs(work, line, u); });
    case Side::reals:
      return each([&](auto line, auto u) { load_reals(work, line, u); });
    case Side::sums:
      return each([&](auto line, auto u) { load_sums(work, line, u); });
    default:
      return each([&](auto line, auto u) { load_as_points(work, line, u); });
  }
}

template <class Real>
GRIDLOOM_DEVICE void store_tile(const Work<Real>& work, bool is_aligned) {
  const auto each = [&](const auto& visit) { each_item(work, work.pass.out.spread, visit); };
  switch (work.pass.out.method) {
    case Side::pairs:
      return each([&](auto line, auto u) { store_pairs(work, is_aligned, line, u); });
    case Side::reals:
      return each([&](auto line, auto u) { store_reals(work, line, u); });
    case Side::sums:
      return each([&](auto line, auto u) { store_sums(work, line, u); });
    default:
      return each([&](auto line, auto u) { store_as_points(work, is_aligned, line, u); });
  }
}

}  // namespace gridloom::kernels::gpu_fft
