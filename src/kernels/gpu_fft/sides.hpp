// Device code: moves a tile between arrays and its points, by each Side::Method.
#pragma once

#include <cstdint>
#include <kernel_dialect.hpp>

#include "kernels/gpu_fft/lines.hpp"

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

/// The same for loads. It repeats the last `k` in place of a branch, which would let each load
/// begin only when the one before has ended.
template <Side::Method method, class Visit>
GRIDLOOM_DEVICE void load_item(const Side& side, std::uint32_t u, const Visit& visit) {
  GRIDLOOM_UNROLL
  for (int r = 0; r < Side::unrolled(method); ++r) {
    visit(r, least_of(u + r * side.spread.per_line, side.count - 1));
  }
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

template <class Real>
GRIDLOOM_DEVICE void store_point(const Owners<Real>& owners, const Side& side, bool is_aligned,
                                 std::uint32_t point, const Complex<Real>& value) {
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
  Complex<Real> lows[Side::unrolled(Side::pairs)];
  Complex<Real> highs[Side::unrolled(Side::pairs)];
  with_source(work, line, [&](const auto& load) {
    load_item<Side::pairs>(side, u, [&](int r, std::uint32_t k) {
      lows[r] = load(k);
      highs[r] = load(n - k);
    });
  });
  each_of_item<Side::pairs>(side, u, [&](int r, std::uint32_t k) {
    if (k == 0) lows[r].im = highs[r].im = 0;
    const Complex<Real> even = lows[r] + conjugate(highs[r]);
    const Complex<Real> odd =
        times_minus_i((lows[r] - conjugate(highs[r])) * conjugate(root_of(work, side, k)));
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
    const Complex<Real> low = value_of(lows[r]);
    const Complex<Real> high = conjugate(value_of(highs[r]));
    const Complex<Real> odd = times_minus_i((low - high) * root_of(work, side, k));
    store_point(owners, side, is_aligned, k, low + high + odd);
    store_point(owners, side, is_aligned, n - k, conjugate(low + high - odd));
  });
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
      with_source(work, line, [&](const auto& load) {
        load_item<Side::points>(side, u, [&](int r, std::uint32_t k) { values[r] = load(k); });
      });
      each_of_item<Side::points>(side, u, [&](int r, std::uint32_t k) {
        line.points[place_of(work, side, k)] =
            point_of(side.conjugates ? conjugate(values[r]) : values[r]);
      });
    });
  }
  each_item(work, side, [&](const TileLine<Real>& line, std::uint32_t u) {
    const Source<Real> source(work, line);
    const std::uint32_t parts = side.is_complex ? 1 : 0;
    add_up<Real>(
        side, u,
        [&](std::uint32_t i) {
          return source.number(source.start + (i >> parts) * source.cell_stride + (i & parts));
        },
        [&](std::uint32_t k, Real sum) {
          reinterpret_cast<Real*>(line.points + place_of(work, side, k / 2))[k % 2] = sum;
        });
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
        store_point(owners, side, is_aligned, k, value_of(values[r]));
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
