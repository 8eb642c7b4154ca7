// Device code: moves a tile between arrays and its points, by each Side::Method.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <kernel_dialect.hpp>

#include "kernels/gpu_fft/multiply.hpp"

namespace gridloom::kernels::gpu_fft {

/// Point, pair or sum `r` of item `u`. Spare ones repeat the line's last.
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

template <class Real>
GRIDLOOM_DEVICE Complex<Real> root_of(const Work<Real>& work, const Side& side, std::uint32_t k) {
  return value_of(
      static_cast<const Point<Real>*>(side.roots.in(work.tile.tables[Table::of_sides]))[k]);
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

/// Calls `put(k, sum)` for the sums of item `u`, whose addends are `number(index)`.
template <class Real, class Number, class Put>
GRIDLOOM_DEVICE void add_up(const Side& side, std::uint32_t u, const Number& number,
                            const Put& put) {
  Real sums[Side::unrolled(Side::sums)] = {};
  const auto* addends = static_cast<const Addend<Real>*>(side.addends);
  GRIDLOOM_NO_UNROLL
  for (std::uint32_t a = 0; a < side.addends_each; ++a, addends += side.count) {
    each_part<Side::sums>(side, u, [&](int r, std::uint32_t k) {
      const Addend<Real> addend = device::load_table(addends + k);
      sums[r] += addend.weight * number(addend.index);
    });
  }
  each_part_once<Side::sums>(side, u, [&](int r, std::uint32_t k) { put(k, sums[r]); });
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

/// A real number of the product needs both parts of its cell, which may be in two lines. Sums of
/// those are made one at a time.
template <class Real, class Put>
GRIDLOOM_DEVICE void add_up_products(const Work<Real>& work, const TileLine<Real>& line,
                                     std::uint32_t u, const Put& put) {
  const Side& side = work.pass.in;
  const Source<Real> source(work, line);
  const LineMultiplier<Real> multiplier(work, line);
  const bool is_complex = side.is_complex || work.pass.product.first_axis > 0;
  GRIDLOOM_NO_UNROLL
  for (std::uint32_t k = u; k < side.count; k += side.spread.per_line.value) {
    Real sum = 0;
    GRIDLOOM_NO_UNROLL
    for (std::uint32_t a = 0; a < side.addends_each; ++a) {
      const Addend<Real> addend =
          device::load_table(static_cast<const Addend<Real>*>(side.addends) + a * side.count + k);
      const std::uint32_t cell = side.is_complex ? addend.index / 2 : addend.index;
      const Real* at = source.cell(cell) - multiplier.part();
      Complex<Real> mode[1] = {{source.number(at), is_complex ? source.number(at + 1) : 0}};
      multiplier.template apply<1>(mode, [&](int /*r*/) { return cell; });
      const std::uint32_t part = side.is_complex ? addend.index % 2 : multiplier.part();
      sum += addend.weight * (part == 0 ? mode[0].re : mode[0].im);
    }
    put(k, sum);
  }
}

template <class Real>
GRIDLOOM_DEVICE void load_tile(const Work<Real>& work) {
  const Side& side = work.pass.in;
  if (side.method == Side::pairs) {
    return each_item(work, side.spread, [&](const TileLine<Real>& line, std::uint32_t u) {
      load_pairs(work, line, u);
    });
  }
  if (side.method == Side::points) {
    return each_item(work, side.spread, [&](const TileLine<Real>& line, std::uint32_t u) {
      Complex<Real> values[Side::unrolled(Side::points)];
      const auto point_at = [&](int r) { return part_of_item(side, u, r); };
      load_points(work, line, point_at, values);
      const auto places = places_of<Side::unrolled(Side::points)>(work, side, point_at);
      const Real sign = side.conjugates ? -1 : 1;
      each_part_once<Side::points>(side, u, [&](int r, std::uint32_t /*k*/) {
        line.points[places[r]] = {values[r].re, values[r].im * sign};
      });
    });
  }
  each_item(work, side.spread, [&](const TileLine<Real>& line, std::uint32_t u) {
    const auto put = [&](std::uint32_t k, Real sum) {
      const auto [place] = places_of<1>(work, side, [&](int /*r*/) { return k / 2; });
      reinterpret_cast<Real*>(line.points + place)[k % 2] = sum;
    };
    if (work.multiplies_source()) return add_up_products(work, line, u, put);
    const Source<Real> source(work, line);
    const std::uint32_t parts = side.is_complex ? 1 : 0;
    add_up<Real>(
        side, u,
        [&](std::uint32_t i) { return source.number(source.cell(i >> parts) + (i & parts)); }, put);
  });
}

template <class Real>
GRIDLOOM_DEVICE void store_tile(const Work<Real>& work, bool is_aligned) {
  const Side& side = work.pass.out;
  if (side.method == Side::pairs) {
    return each_item(work, side.spread, [&](const TileLine<Real>& line, std::uint32_t u) {
      store_pairs(work, is_aligned, line, u);
    });
  }
  if (side.method == Side::points) {
    return each_item(work, side.spread, [&](const TileLine<Real>& line, std::uint32_t u) {
      constexpr int count = Side::unrolled(Side::points);
      const auto point_at = [&](int r) { return part_of_item(side, u, r); };
      const auto places = places_of<count>(work, side, point_at);
      Complex<Real> values[count];
      GRIDLOOM_UNROLL
      for (int r = 0; r < count; ++r) values[r] = value_of(line.points[places[r]]);
      store_points(work, Owners<Real>(work, line), is_aligned, values, point_at,
                   count_parts(side, u));
    });
  }
  each_item(work, side.spread, [&](const TileLine<Real>& line, std::uint32_t u) {
    const Owners<Real> owners(work, line);
    const std::uint32_t parts = side.is_complex ? 1 : 0;
    add_up<Real>(
        side, u, [&](std::uint32_t i) { return reinterpret_cast<const Real*>(line.points)[i]; },
        [&](std::uint32_t k, Real sum) {
          device::store_data(owners.address_of(k >> parts) + (k & parts), sum * owners.scale.re,
                             owners.is_streamed);
        });
  });
}

}  // namespace gridloom::kernels::gpu_fft
