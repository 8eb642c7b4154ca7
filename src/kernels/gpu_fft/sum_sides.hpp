// Device code: the sums before and after the DFT of a cosine or sine.
#pragma once

#include <cstdint>
#include <kernel_dialect.hpp>

#include "kernels/gpu_fft/parts.hpp"

namespace gridloom::kernels::gpu_fft {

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
GRIDLOOM_DEVICE void load_sums(const Work<Real>& work, const TileLine<Real>& line,
                               std::uint32_t u) {
  const Side& side = work.pass.in;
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
}

template <class Real>
GRIDLOOM_DEVICE void store_sums(const Work<Real>& work, const TileLine<Real>& line,
                                std::uint32_t u) {
  const Side& side = work.pass.out;
  const Owners<Real> owners(work, line);
  const std::uint32_t parts = side.is_complex ? 1 : 0;
  add_up<Real>(
      side, u, [&](std::uint32_t i) { return reinterpret_cast<const Real*>(line.points)[i]; },
      [&](std::uint32_t k, Real sum) {
        owners.store_real(owners.address_of(k >> parts) + (k & parts), sum);
      });
}

}  // namespace gridloom::kernels::gpu_fft
