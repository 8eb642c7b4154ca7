// Device code: the stages of a tile's DFTs. No register lives across a barrier, so each stage is a
// loop behind a switch on its radix.
#pragma once

#include <cstdint>
#include <kernel_dialect.hpp>
#include <type_traits>

#include "kernels/gpu_fft/lines.hpp"

namespace gridloom::kernels::gpu_fft {

template <class Real, int radix>
struct Registers {
  Complex<Real> (&values)[radix];
  [[nodiscard]] GRIDLOOM_DEVICE Complex<Real> load(int j) const { return values[j]; }
  GRIDLOOM_DEVICE void store(int k, const Complex<Real>& value) const { values[k] = value; }
};

/// Where a stage that touches nothing but the tile would have a Source or Owners.
struct Nothing {
  template <class Real>
  GRIDLOOM_DEVICE Nothing(const Work<Real>& /*work*/, const TileLine<Real>& /*line*/) {}
};

/// Butterfly `u` of a first stage has the points `u + r * count`.
template <class Real, int radix>
GRIDLOOM_DEVICE void load_from(const Work<Real>& work, const Source<Real>& source, std::uint32_t u,
                               std::uint32_t count, Complex<Real> (&values)[radix]) {
  const Pass& pass = work.pass;
  const Side& side = pass.in;
  const std::int64_t stride = side.is_complex ? source.cell_stride : 2;
  if (work.truncates(side)) {
    GRIDLOOM_UNROLL
    for (int r = 0; r < radix; ++r) {
      values[r] = source.aligned(source.start + pass.kept.cell_or_first(u + r * count) * stride);
    }
    GRIDLOOM_UNROLL
    for (int r = 0; r < radix; ++r) values[r] = if_kept(pass, u + r * count, values[r]);
  } else {
    const Real* at = source.start + u * stride;
    GRIDLOOM_UNROLL
    for (int r = 0; r < radix; ++r, at += count * stride) values[r] = source.aligned(at);
  }
  const Real sign = side.conjugates ? -1 : 1;
  GRIDLOOM_UNROLL
  for (int r = 0; r < radix; ++r) values[r].im *= sign;
}

/// Butterfly `u` of a last stage has the modes `u + r * count`, so its addresses undo the reversal
/// of digits.
template <class Real, int radix>
GRIDLOOM_DEVICE void store_to(const Work<Real>& work, Owners<Real> owners, std::uint32_t u,
                              std::uint32_t count, const Complex<Real> (&values)[radix]) {
  const Pass& pass = work.pass;
  const Side& side = pass.out;
  if (work.truncates(side)) {
    GRIDLOOM_UNROLL
    for (int r = 0; r < radix; ++r, u += count) {
      if (!pass.kept.has_cell(u)) continue;
      owners.store_aligned(owners.address_of(pass.kept.cell_of(u)), if_kept(pass, u, values[r]));
    }
    return;
  }
  if (owners.blocks == nullptr) {
    const std::uint32_t cells = side.is_complex ? 1 : 2;
    const std::uint64_t step = std::uint64_t{count * cells} * owners.block_lines->cell_stride;
    Real* at = owners.in_block(0, u * cells);
    GRIDLOOM_UNROLL
    for (int r = 0; r < radix; ++r, at += step) owners.store_aligned(at, values[r]);
    return;
  }
  owners.is_streamed = true;  // The ring is one block. Saying so spares each store a choice.
  GRIDLOOM_UNROLL
  for (int r = 0; r < radix; ++r, u += count) {
    owners.store_aligned(owners.in_block(owners.blocks[u], u), values[r]);
  }
}

/// It takes four at a time, since all the twiddles at once would need too many registers.
template <class Real, int radix>
GRIDLOOM_DEVICE void store_twiddled(Complex<Real> (&values)[radix], const Point<Real>* twiddles,
                                    Point<Real>* points, std::uint32_t step) {
  points[0] = point_of(values[0]);
  GRIDLOOM_UNROLL
  for (int first = 1; first < radix; first += 4) {
    const int end = first + 4 < radix ? first + 4 : radix;
    GRIDLOOM_UNROLL
    for (int k = first; k < end; ++k)
      values[k] = values[k] * value_of(twiddles[(k - 1) * Stage::group]);
    GRIDLOOM_UNROLL
    for (int k = first; k < end; ++k) points[k * step] = point_of(values[k]);
  }
}

template <class Array, int radix, class Real>
GRIDLOOM_DEVICE void run_butterflies(const Work<Real>& work, const Stage& stage) {
  constexpr bool loads = std::is_same_v<Array, Source<Real>>;
  constexpr bool stores = std::is_same_v<Array, Owners<Real>>;
  each_line(work, stage.spread, [&](const TileLine<Real>& line, std::uint32_t u) {
    const Array array(work, line);
    GRIDLOOM_NO_UNROLL
    for (const std::uint32_t count = stage.spread.per_line; u < count;
         u += stage.spread.threads.value) {
      const std::byte* const table = work.tile.tables[Table::of_stages];
      const std::uint32_t entry =
          loads ? Stage::first_twiddle(u, radix) << 16U | u : stage.butterflies.in(table)[u];
      Point<Real>* const points = line.points + (entry & 0xffffU);
      Complex<Real> values[radix];
      if constexpr (loads) {
        load_from(work, array, u, count, values);
      } else {
        GRIDLOOM_UNROLL
        for (int r = 0; r < radix; ++r) values[r] = value_of(points[r * stage.step]);
      }

      butterfly<Real, radix>(Registers<Real, radix>{values});

      if constexpr (stores) {
        store_to(work, array, u, count, values);
      } else if (loads || stage.twiddles.exists()) {
        const auto* twiddles = static_cast<const Point<Real>*>(stage.twiddles.in(table));
        store_twiddled(values, twiddles + (entry >> 16U), points, stage.step);
      } else {
        GRIDLOOM_UNROLL
        for (int k = 0; k < radix; ++k) points[k * stage.step] = point_of(values[k]);
      }
    }
  });
}

/// `Array` is a Source to load from, Owners to store to, or Nothing.
template <class Array, int least = 2, int most = largest_butterfly, class Real>
GRIDLOOM_DEVICE void run_stage(const Work<Real>& work, const Stage& stage) {
  constexpr int middle = (least + most) / 2;
  if constexpr (least == most) {
    run_butterflies<Array, least>(work, stage);
  } else if (stage.radix <= middle) {
    run_stage<Array, least, middle>(work, stage);
  } else {
    run_stage<Array, middle + 1, most>(work, stage);
  }
}

}  // namespace gridloom::kernels::gpu_fft
