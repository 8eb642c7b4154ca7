// Device code: one line of a tile, in its source and in its owners' arrays.
#pragma once

#include <cstdint>
#include <kernel_dialect.hpp>
#include <type_traits>

#include "kernels/fft/butterfly.hpp"
#include "kernels/gpu_fft/tile.hpp"

namespace gridloom::kernels::gpu_fft {

template <class Real>
GRIDLOOM_DEVICE Complex<Real> value_of(Point<Real> point) {
  return {point.re, point.im};
}

template <class Real>
GRIDLOOM_DEVICE Point<Real> point_of(const Complex<Real>& value) {
  return {value.re, value.im};
}

template <class Real>
GRIDLOOM_DEVICE Complex<Real> if_kept(const KeptModes& kept, std::uint32_t mode,
                                      const Complex<Real>& value) {
  const bool keeps = kept.keeps(mode);
  return {keeps ? value.re : 0, keeps ? value.im : 0};
}

template <class Real>
struct TileLine {
  Point<Real>* points;
  std::uint32_t first;  ///< Its place along each band.
  std::uint32_t second;
};

/// Calls `visit(line, u)` for each item `u` of each line of the tile, shared among the workers.
template <class Real, class Visit>
GRIDLOOM_DEVICE void each_item(const Work<Real>& work, const Spread& spread, const Visit& visit) {
  device::each_in_workers(spread.items, [&](std::uint32_t index) {
    index += work.segment * spread.items;
    const std::uint32_t beside = spread.side_by_side.split(index);
    const std::uint32_t u = spread.per_line.split(index);
    const std::uint32_t line = index * spread.side_by_side.value + beside;
    std::uint32_t second = line;
    const std::uint32_t first = work.pass.first_band.split(second);
    if (first >= work.tile.lines[0] || second >= work.tile.lines[1]) return;
    visit(TileLine<Real>{work.points + line * work.pass.pitch, first, second}, u);
  });
}

/// `at + count * stride`. Counts are small enough for one product of 32-bit numbers.
template <class T>
GRIDLOOM_DEVICE T* advanced(T* at, std::uint32_t count, std::uint32_t stride) {
  using Byte = std::conditional_t<std::is_const_v<T>, const std::byte, std::byte>;
  const std::uint32_t bytes = count * std::uint32_t{sizeof(T)};
  return reinterpret_cast<T*>(reinterpret_cast<Byte*>(at) + std::uint64_t{bytes} * stride);
}

/// It is streamed. That also lets it into the L1 cache, where narrow loads find the rest of their
/// sectors.
template <class Real>
struct Source {
  GRIDLOOM_DEVICE Source(const Work<Real>& work, const TileLine<Real>& line)
      : start(advanced(advanced(work.tile.source, line.first, work.pass.band_strides[0]),
                       line.second, work.pass.band_strides[1])),
        cell_stride(work.pass.cell_stride),
        point_stride(work.pass.in.is_complex ? cell_stride : 2 * cell_stride) {}

  [[nodiscard]] GRIDLOOM_DEVICE const Real* cell(std::uint32_t index) const {
    return advanced(start, index, cell_stride);
  }
  [[nodiscard]] GRIDLOOM_DEVICE const Real* point(std::uint32_t index) const {
    return advanced(start, index, point_stride);
  }
  [[nodiscard]] GRIDLOOM_DEVICE Real number(const Real* at) const {
    return device::load_data(at, true);
  }
  [[nodiscard]] GRIDLOOM_DEVICE Complex<Real> aligned(const Real* at) const {
    return value_of(device::load_data(reinterpret_cast<const Point<Real>*>(at), true));
  }

  const Real* start;
  std::uint32_t cell_stride;
  std::uint32_t point_stride;
};

template <class Real>
GRIDLOOM_DEVICE bool has_aligned_source(const Work<Real>& work) {
  return work.pass.in.is_aligned && device::is_aligned<Point<Real>>(work.tile.source);
}

template <class Real>
struct Owners {
  GRIDLOOM_DEVICE Owners(const Work<Real>& work, const TileLine<Real>& line)
      : block_lines(work.block_lines + line.second * work.pass.block_count.value),
        blocks(work.tile.owners),
        strip_mask(work.pass.strip_mask),
        first(line.first),
        scale(work.tile.scale),
        has_several(work.pass.owners.exists()),
        is_streamed(!work.pass.writes_ring) {
    if (work.pass.are_bands_cut[0]) blocks += work.tile.band_cuts[0][line.first];
    if (work.pass.are_bands_cut[1]) blocks += work.tile.band_cuts[1][line.second];
  }

  [[nodiscard]] GRIDLOOM_DEVICE std::uint32_t block_of(std::uint32_t cell) const {
    return has_several ? blocks[cell] : cell & strip_mask;
  }
  [[nodiscard]] GRIDLOOM_DEVICE Real* in_block(std::uint32_t block, std::uint32_t cell) const {
    const BlockLines<Real> to = device::load_whole(block_lines + block);
    return advanced(advanced(to.start, first, to.line_stride), cell, to.cell_stride);
  }
  [[nodiscard]] GRIDLOOM_DEVICE Real* address_of(std::uint32_t cell) const {
    return in_block(block_of(cell), cell);
  }

  GRIDLOOM_DEVICE void store(Real* at, const Complex<Real>& value) const {
    device::store_data(reinterpret_cast<Point<Real>*>(at),
                       Point<Real>{value.re * scale.re, value.im * scale.im}, is_streamed);
  }
  GRIDLOOM_DEVICE void store_real(Real* at, Real value) const {
    device::store_data(at, value * scale.re, is_streamed);
  }
  GRIDLOOM_DEVICE void store_parts(Real* re, Real* im, const Complex<Real>& value) const {
    device::store_data(re, value.re * scale.re, false);
    device::store_data(im, value.im * scale.im, false);
  }

  const BlockLines<Real>* block_lines;
  const std::uint16_t* blocks;
  std::uint32_t strip_mask;
  std::uint32_t first;
  Point<Real> scale;
  bool has_several;
  bool is_streamed;  ///< Only the ring is meant to stay in the cache.
};

/// No load from a table may pass a store, so of `count` values, as many are looked up before the
/// first is stored as there are registers for.
constexpr int looked_up_ahead(int count) { return count <= 10 ? count : count <= 12 ? 6 : 4; }

/// Calls `store(r, at)` with the address of each cell `cell_of(r)`.
template <int count, class Real, class CellOf, class Store>
GRIDLOOM_DEVICE void each_address(const Owners<Real>& owners, const CellOf& cell_of,
                                  const Store& store) {
  constexpr int ahead = looked_up_ahead(count);
  GRIDLOOM_UNROLL
  for (int first = 0; first < count; first += ahead) {
    std::uint32_t blocks[ahead] = {};
    GRIDLOOM_UNROLL
    for (int r = first; r < first + ahead; ++r) {
      if (r < count) blocks[r - first] = owners.block_of(cell_of(r));
    }
    GRIDLOOM_UNROLL
    for (int r = first; r < first + ahead; ++r) {
      if (r < count) store(r, owners.in_block(blocks[r - first], cell_of(r)));
    }
  }
}

/// Stores the `first` few `values[r]` as points `point_of(r)` of the line, but no dropped mode.
template <class Real, int count, class PointOf>
GRIDLOOM_DEVICE void store_points(const Work<Real>& work, const Owners<Real>& owners,
                                  bool is_aligned, const Complex<Real> (&values)[count],
                                  const PointOf& point_of, int first = count) {
  const Pass& pass = work.pass;
  const bool truncates = work.truncates(pass.out);
  const KeptModes kept = pass.kept;
  const std::uint32_t cells = pass.out.is_complex ? 1 : 2;
  const auto is_stored = [&](int r) {
    return r < first && (!truncates || kept.has_cell(point_of(r)));
  };
  const auto cell_of = [&](int r) {
    return truncates ? kept.cell_or_first(point_of(r)) : cells * point_of(r);
  };
  const auto value_of = [&](int r) {
    return truncates ? if_kept(kept, point_of(r), values[r]) : values[r];
  };
  if (is_aligned) {
    return each_address<count>(owners, cell_of, [&](int r, Real* at) {
      if (is_stored(r)) owners.store(at, value_of(r));
    });
  }
  each_address<count>(owners, cell_of, [&](int r, Real* at) {
    Real* const next = pass.out.is_complex ? at + 1 : owners.address_of(cell_of(r) + 1);
    if (is_stored(r)) owners.store_parts(at, next, value_of(r));
  });
}

template <class Real>
GRIDLOOM_DEVICE void store_padding(const Work<Real>& work) {
  each_item(work, work.pass.padding, [&](const TileLine<Real>& line, std::uint32_t u) {
    const auto [block, cell] = work.pass.padding_cells.in(work.tile.tables[Table::of_owners])[u];
    const Owners<Real> owners(work, line);
    owners.store(owners.in_block(block, cell), {});
  });
}

template <class Real>
GRIDLOOM_DEVICE bool has_aligned_owners(const Pass& pass, const BlockState<Real>& state) {
  return pass.out.is_aligned && (pass.writes_ring || !state.is_misaligned);
}

}  // namespace gridloom::kernels::gpu_fft
