// Device code: moves a tile between arrays and its points, by each Side::Method.
#pragma once

#include <cstdint>
#include <kernel_dialect.hpp>

#include "kernels/gpu_fft/multiply.hpp"

namespace gridloom::kernels::gpu_fft {

/// Calls `visit(line, u)` for this thread's items. The segments of a tile take turns along it.
template <class Real, class Visit>
GRIDLOOM_DEVICE void each_item(const Work<Real>& work, const Side& side, const Visit& visit) {
  const std::uint32_t threads = side.spread.threads.value;
  each_line(work, side.spread, [&](const TileLine<Real>& line, std::uint32_t u) {
    GRIDLOOM_NO_UNROLL
    for (u += work.tile.segment * threads; u < side.spread.per_line;
         u += work.pass.segments.value * threads)
      visit(line, u);
  });
}

/// Calls `visit(r, k)` for each point, pair or sum `k` of item `u`.
template <Side::Method method, class Visit>
GRIDLOOM_DEVICE void each_of_item(const Side& side, std::uint32_t u, const Visit& visit) {
  GRIDLOOM_UNROLL
  for (int r = 0; r < Side::unrolled(method); ++r) {
    const std::uint32_t k = u + r * side.spread.per_line;
    if (k < side.count) visit(r, k);
  }
}

/// Loads repeat the last `k` in place of a branch, which would let each begin only when the one
/// before has ended.
GRIDLOOM_DEVICE std::uint32_t to_load(const Side& side, std::uint32_t u, int r) {
  return least_of(u + r * side.spread.per_line, side.count - 1);
}

template <Side::Method method, class Visit>
GRIDLOOM_DEVICE void load_item(const Side& side, std::uint32_t u, const Visit& visit) {
  GRIDLOOM_UNROLL
  for (int r = 0; r < Side::unrolled(method); ++r) visit(r, to_load(side, u, r));
}

template <class Real>
GRIDLOOM_DEVICE std::uint32_t place_of(const Work<Real>& work, const Side& side,
                                       std::uint32_t point) {
  return side.places.exists() ? side.places.in(work.tile.tables[Table::of_sides])[point] : point;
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
  const std::int64_t stride = is_complex ? source.cell_stride : 2 * source.cell_stride;
  if (has_aligned_source(work)) {
    return use([&](std::uint32_t point) { return source.aligned(source.start + point * stride); });
  }
  use([&](std::uint32_t point) {
    const Real* at = source.start + point * stride;
    return Complex<Real>{source.number(at),
                         source.number(at + (is_complex ? 1 : source.cell_stride))};
  });
}

/// Loads `values[r]` from point `point_of(r)` of the line in the source.
template <class Real, int count, class PointOf>
GRIDLOOM_DEVICE void load_points(const Work<Real>& work, const TileLine<Real>& line,
                                 const PointOf& point_of, Complex<Real> (&values)[count]) {
  const Pass& pass = work.pass;
  const auto cell_of = [&](int r) {
    return work.truncates(pass.in) ? pass.kept.cell_or_first(point_of(r)) : point_of(r);
  };
  with_source(work, line, [&](const auto& load) {
    GRIDLOOM_UNROLL
    for (int r = 0; r < count; ++r) values[r] = load(cell_of(r));
  });
  if (work.multiplies_source()) {
    // A few at a time leave registers for their terms.
    constexpr int few = count % 4 == 0 ? 4 : 2;
    const LineMultiplier<Real> multiplier(work, line);
    GRIDLOOM_UNROLL
    for (int first = 0; first < count; first += few) {
      multiplier.template apply<few>(values + first, [&](int r) { return cell_of(first + r); });
    }
  }
  if (!work.truncates(pass.in)) return;
  GRIDLOOM_UNROLL
  for (int r = 0; r < count; ++r) values[r] = if_kept(pass, point_of(r), values[r]);
}

template <class Real>
GRIDLOOM_DEVICE void store_point(const Work<Real>& work, const Owners<Real>& owners,
                                 bool is_aligned, std::uint32_t point, Complex<Real> value) {
  const Pass& pass = work.pass;
  const Side& side = pass.out;
  if (work.truncates(side)) {
    if (!pass.kept.has_cell(point)) return;
    value = if_kept(pass, point, value);
    point = pass.kept.cell_of(point);
  }
  Real* at = owners.address_of(side.is_complex ? point : 2 * point);
  if (is_aligned) return owners.store_aligned(at, value);
  owners.store_parts(at, side.is_complex ? at + 1 : owners.address_of(2 * point + 1), value);
}

/// Calls `put(k, sum)` for the sums of item `u`, whose addends are `number(index)`.
template <class Real, class Number, class Put>
GRIDLOOM_DEVICE void add_up(const Side& side, std::uint32_t u, const Number& number,
                            const Put& put) {
  Real sums[Side::unrolled(Side::sums)] = {};
  const auto* addends = static_cast<const Addend<Real>*>(side.addends);
  GRIDLOOM_NO_UNROLL
  for (std::uint32_t a = 0; a < side.addends_each; ++a, addends += side.count) {
    load_item<Side::sums>(side, u, [&](int r, std::uint32_t k) {
      const Addend<Real> addend = device::load_table(addends + k);
      sums[r] += addend.weight * number(addend.index);
    });
  }
  each_of_item<Side::sums>(side, u, [&](int r, std::uint32_t k) { put(k, sums[r]); });
}

/// The modes of a real line become the conjugate points of the complex line that packs it. As in
/// NumPy, the imaginary parts of the first and the last mode do not count.
template <class Real>
GRIDLOOM_DEVICE void load_pairs(const Work<Real>& work, const TileLine<Real>& line,
                                std::uint32_t u) {
  const Side& side = work.pass.in;
  const std::uint32_t n = work.pass.points;
  Complex<Real> modes[2 * Side::unrolled(Side::pairs)];
  const auto mode_of = [&](int i) {
    return i % 2 == 0 ? to_load(side, u, i / 2) : n - to_load(side, u, i / 2);
  };
  load_points(work, line, mode_of, modes);
  each_of_item<Side::pairs>(side, u, [&](int r, std::uint32_t k) {
    Complex<Real> low = modes[2 * r];
    Complex<Real> high = conjugate(modes[2 * r + 1]);
    if (k == 0) {
      low = {low.re * side.end_weight, 0};
      high = {high.re * side.end_weight, 0};
    }
    const Complex<Real> even = low + high;
    const Complex<Real> odd = times_minus_i((low - high) * conjugate(root_of(work, side, k)));
    line.points[place_of(work, side, k)] = point_of(conjugate(even - odd));
    if (k > 0) line.points[place_of(work, side, n - k)] = point_of(even + odd);
  });
}

/// Yields twice the modes of the real line that the points pack.
template <class Real>
GRIDLOOM_DEVICE void store_pairs(const Work<Real>& work, bool is_aligned,
                                 const TileLine<Real>& line, std::uint32_t u) {
  const Side& side = work.pass.out;
  const std::uint32_t n = work.pass.points;
  const Owners<Real> owners(work, line);
  Point<Real> lows[Side::unrolled(Side::pairs)];
  Point<Real> highs[Side::unrolled(Side::pairs)];
  load_item<Side::pairs>(side, u, [&](int r, std::uint32_t k) {
    lows[r] = line.points[place_of(work, side, k)];
    highs[r] = line.points[place_of(work, side, k > 0 ? n - k : 0)];
  });
  each_of_item<Side::pairs>(side, u, [&](int r, std::uint32_t k) {
    const Real weight = r == 0 && k == 0 ? side.end_weight : 1;
    const Complex<Real> low = scaled(value_of(lows[r]), weight);
    const Complex<Real> high = scaled(conjugate(value_of(highs[r])), weight);
    const Complex<Real> odd = times_minus_i((low - high) * root_of(work, side, k));
    store_point(work, owners, is_aligned, k, low + high + odd);
    store_point(work, owners, is_aligned, n - k, conjugate(low + high - odd));
  });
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
  for (std::uint32_t k = u; k < side.count; k += side.spread.per_line) {
    Real sum = 0;
    GRIDLOOM_NO_UNROLL
    for (std::uint32_t a = 0; a < side.addends_each; ++a) {
      const Addend<Real> addend =
          device::load_table(static_cast<const Addend<Real>*>(side.addends) + a * side.count + k);
      const std::uint32_t cell = side.is_complex ? addend.index / 2 : addend.index;
      const Real* at = source.start + cell * source.cell_stride - multiplier.part();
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
    return each_item(work, side, [&](const TileLine<Real>& line, std::uint32_t u) {
      load_pairs(work, line, u);
    });
  }
  if (side.method == Side::points) {
    return each_item(work, side, [&](const TileLine<Real>& line, std::uint32_t u) {
      Complex<Real> values[Side::unrolled(Side::points)];
      const auto point_at = [&](int r) { return to_load(side, u, r); };
      load_points(work, line, point_at, values);
      each_of_item<Side::points>(side, u, [&](int r, std::uint32_t k) {
        line.points[place_of(work, side, k)] =
            point_of(side.conjugates ? conjugate(values[r]) : values[r]);
      });
    });
  }
  each_item(work, side, [&](const TileLine<Real>& line, std::uint32_t u) {
    const auto put = [&](std::uint32_t k, Real sum) {
      reinterpret_cast<Real*>(line.points + place_of(work, side, k / 2))[k % 2] = sum;
    };
    if (work.multiplies_source()) return add_up_products(work, line, u, put);
    const Source<Real> source(work, line);
    const std::uint32_t parts = side.is_complex ? 1 : 0;
    add_up<Real>(
        side, u,
        [&](std::uint32_t i) {
          return source.number(source.start + (i >> parts) * source.cell_stride + (i & parts));
        },
        put);
  });
}

template <class Real>
GRIDLOOM_DEVICE void store_tile(const Work<Real>& work, bool is_aligned) {
  const Side& side = work.pass.out;
  if (side.method == Side::pairs) {
    return each_item(work, side, [&](const TileLine<Real>& line, std::uint32_t u) {
      store_pairs(work, is_aligned, line, u);
    });
  }
  if (side.method == Side::points) {
    return each_item(work, side, [&](const TileLine<Real>& line, std::uint32_t u) {
      const Owners<Real> owners(work, line);
      Point<Real> values[Side::unrolled(Side::points)];
      load_item<Side::points>(side, u, [&](int r, std::uint32_t k) {
        values[r] = line.points[place_of(work, side, k)];
      });
      each_of_item<Side::points>(side, u, [&](int r, std::uint32_t k) {
        store_point(work, owners, is_aligned, k, value_of(values[r]));
      });
    });
  }
  each_item(work, side, [&](const TileLine<Real>& line, std::uint32_t u) {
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
