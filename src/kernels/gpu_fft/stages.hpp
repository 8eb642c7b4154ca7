// Device code: the stages of a tile's DFTs. No register lives across a barrier, so each stage is a
// loop behind a switch on its radix.
#pragma once

#include <cstdint>
#include <kernel_dialect.hpp>

#include "kernels/gpu_fft/lines.hpp"

namespace gridloom::kernels::gpu_fft {

template <class Real, int radix>
struct Registers {
  Complex<Real> (&values)[radix];
  [[nodiscard]] GRIDLOOM_DEVICE Complex<Real> load(int j) const { return values[j]; }
  GRIDLOOM_DEVICE void store(int k, const Complex<Real>& value) const { values[k] = value; }
};

/// What a stage moves its points between, besides the tile.
enum class Reach { tile, source, owners, source_and_owners };

/// Butterfly `u` of a first stage has the points `u + r * count`.
template <class Real, int radix>
GRIDLOOM_DEVICE void load_from_source(const Work<Real>& work, const TileLine<Real>& line,
                                      std::uint32_t u, std::uint32_t count,
                                      Complex<Real> (&values)[radix]) {
  const Pass& pass = work.pass;
  const Source<Real> source(work, line);
  if (work.truncates(pass.in)) {
    const KeptModes kept = pass.kept;
    GRIDLOOM_UNROLL
    for (int r = 0; r < radix; ++r) {
      values[r] = source.aligned(source.point(kept.cell_or_first(u + r * count)));
    }
    GRIDLOOM_UNROLL
    for (int r = 0; r < radix; ++r) values[r] = if_kept(kept, u + r * count, values[r]);
  } else {
    const Real* at = source.point(u);
    GRIDLOOM_UNROLL
    for (int r = 0; r < radix; ++r, at = advanced(at, count, source.point_stride)) {
      values[r] = source.aligned(at);
    }
  }
  const Real sign = pass.in.conjugates ? -1 : 1;
  GRIDLOOM_UNROLL
  for (int r = 0; r < radix; ++r) values[r].im *= sign;
}

/// Butterfly `u` of a last stage has the modes `u + r * count`, so its addresses undo the reversal
/// of digits.
template <class Real, int radix>
GRIDLOOM_DEVICE void store_to_owners(const Work<Real>& work, const TileLine<Real>& line,
                                     std::uint32_t u, std::uint32_t count,
                                     const Complex<Real> (&values)[radix]) {
  const Pass& pass = work.pass;
  Owners<Real> owners(work, line);
  const auto mode_of = [&](int r) { return u + r * count; };
  if (work.truncates(pass.out)) return store_points(work, owners, true, values, mode_of);
  if (owners.has_several) {
    owners.is_streamed = true;  // The ring is one owner. Saying so spares each store a choice.
    return each_address<radix>(owners, mode_of,
                               [&](int r, Real* at) { owners.store(at, values[r]); });
  }
  const std::uint32_t cells = pass.out.is_complex ? 1 : 2;
  const std::uint32_t stride = owners.block_lines->cell_stride;
  Real* at = owners.in_block(u & owners.strip_mask, u * cells);
  GRIDLOOM_UNROLL
  for (int r = 0; r < radix; ++r, at = advanced(at, count * cells, stride)) {
    owners.store(at, values[r]);
  }
}

/// The places of a butterfly's points in the tile.
template <class Real, int radix>
struct InTile {
  Point<Real>* first;
  std::uint32_t step;

  GRIDLOOM_DEVICE void load(Complex<Real> (&values)[radix]) const {
    GRIDLOOM_UNROLL
    for (int r = 0; r < radix; ++r) values[r] = value_of(first[r * step]);
  }
  GRIDLOOM_DEVICE void store(const Complex<Real> (&values)[radix]) const {
    GRIDLOOM_UNROLL
    for (int r = 0; r < radix; ++r) first[r * step] = point_of(values[r]);
  }
  /// Those of butterfly `u`, whose twiddles start at `first_twiddle`.
  GRIDLOOM_DEVICE void store_twiddled(Complex<Real> (&values)[radix], const Stage& stage,
                                      const std::byte* table, std::uint32_t u,
                                      std::uint32_t first_twiddle) const {
    constexpr int ahead = looked_up_ahead(radix);
    GRIDLOOM_UNROLL
    for (int next = 0; next < radix; next += ahead) {
      const auto multiply = [&](Offset<void> array, std::uint32_t start) {
        const auto* by = static_cast<const Point<Real>*>(array.in(table)) + start;
        GRIDLOOM_UNROLL
        for (int k = next; k < next + ahead; ++k) {
          if (k > 0 && k < radix) values[k] = values[k] * value_of(by[(k - 1) * Stage::group]);
        }
      };
      multiply(stage.twiddles, first_twiddle);
      if (stage.group_factors.exists()) {
        multiply(stage.group_factors, Stage::first_twiddle(u / Stage::group, radix));
      }
      GRIDLOOM_UNROLL
      for (int k = next; k < next + ahead; ++k) {
        if (k < radix) first[k * step] = point_of(values[k]);
      }
    }
  }
};

/// Results that are to go straight from the source to owners stay in the tile if `is_misaligned`.
template <Reach reach, int radix, class Real>
GRIDLOOM_DEVICE void run_butterflies(const Work<Real>& work, const Stage& stage,
                                     bool is_misaligned) {
  // Read anew by each butterfly, so that it takes no registers meanwhile.
  const std::byte* const& table = work.tile.tables[Table::of_stages];
  const std::uint32_t count = stage.spread.per_line.value;
  Complex<Real> values[radix];
  const Registers<Real, radix> registers{values};
  using Places = InTile<Real, radix>;

  if constexpr (reach == Reach::source) {
    each_item(work, work.pass.loading, [&](const TileLine<Real>& line, std::uint32_t u) {
      load_from_source(work, line, u, count, values);
      butterfly<Real, radix>(registers);
      const std::uint32_t first =
          stage.group_factors.exists() ? u % Stage::group : Stage::first_twiddle(u, radix);
      Places{line.points + u, stage.step}.store_twiddled(values, stage, table, u, first);
    });
  } else if constexpr (reach == Reach::owners) {
    each_item(work, stage.spread, [&](const TileLine<Real>& line, std::uint32_t u) {
      Places{line.points + (stage.butterflies.in(table)[u] & 0xffffU), stage.step}.load(values);
      butterfly<Real, radix>(registers);
      store_to_owners(work, line, u, count, values);
    });
  } else if constexpr (reach == Reach::source_and_owners) {
    each_item(work, stage.spread, [&](const TileLine<Real>& line, std::uint32_t /*u*/) {
      load_from_source(work, line, 0, 1, values);
      butterfly<Real, radix>(registers);
      is_misaligned ? Places{line.points, 1}.store(values)
                    : store_to_owners(work, line, 0, 1, values);
    });
  } else {
    // All lines lie side by side here. Those that a tile lacks are cheaper to do than to skip.
    device::each_in_workers(stage.spread.items, [&](std::uint32_t u) {
      const std::uint32_t line = stage.spread.side_by_side.split(u);
      const std::uint32_t entry = stage.butterflies.in(table)[u];
      const Places places{work.points + line * work.pass.pitch + (entry & 0xffffU), stage.step};
      places.load(values);
      butterfly<Real, radix>(registers);
      if (!stage.twiddles.exists()) return places.store(values);
      places.store_twiddled(values, stage, table, u, entry >> 16U);
    });
  }
}

template <Reach reach, int least = 2, int most = largest_butterfly, class Real>
GRIDLOOM_DEVICE void run_stage(const Work<Real>& work, const Stage& stage,
                               bool is_misaligned = false) {
  constexpr int middle = (least + most) / 2;
  if constexpr (least == most) {
    run_butterflies<reach, least>(work, stage, is_misaligned);
  } else if (stage.radix <= middle) {
    run_stage<reach, least, middle>(work, stage, is_misaligned);
  } else {
    run_stage<reach, middle + 1, most>(work, stage, is_misaligned);
  }
}

}  // namespace gridloom::kernels::gpu_fft
