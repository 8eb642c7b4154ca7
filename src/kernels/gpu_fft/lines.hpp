// Device code: one line of a tile, in its source and in its owners' arrays.
#pragma once

#include <cstdint>
#include <kernel_dialect.hpp>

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
GRIDLOOM_DEVICE Complex<Real> if_kept(const Pass& pass, std::uint32_t mode,
                                      const Complex<Real>& value) {
  const bool keeps = pass.kept.keeps(mode);
  return {keeps ? value.re : 0, keeps ? value.im : 0};
}

template <class Real>
struct TileLine {
  Point<Real>* points;
  std::uint32_t first;  ///< Its place along each band.
  std::uint32_t second;
};

/// Calls `visit(line, u)` for each line of the tile that this thread has a part in. Its items there
/// are `u`, and every `spread.threads` after that.
template <class Real, class Visit>
GRIDLOOM_DEVICE void each_line(const Work<Real>& work, const Spread& spread, const Visit& visit) {
  device::each_in_workers(spread.all_threads, [&](std::uint32_t index) {
    const std::uint32_t beside = spread.side_by_side.split(index);
    const std::uint32_t u = spread.threads.split(index);
    const std::uint32_t line = index * spread.side_by_side.value + beside;
    std::uint32_t second = line;
    const std::uint32_t first = work.pass.first_band.split(second);
    if (first >= work.tile.lines[0] || second >= work.tile.lines[1]) return;
    visit(TileLine<Real>{work.points + line * work.pass.pitch, first, second}, u);
  });
}

template <class Real>
struct Source {
  GRIDLOOM_DEVICE Source(const Work<Real>& work, const TileLine<Real>& line)
      : start(work.tile.source + line.first * work.pass.band_strides[0] +
              line.second * work.pass.band_strides[1]),
        cell_stride(work.pass.cell_stride) {}

  [[nodiscard]] GRIDLOOM_DEVICE Real number(const Real* at) const { return device::load_data(at); }
  [[nodiscard]] GRIDLOOM_DEVICE Complex<Real> aligned(const Real* at) const {
    return value_of(device::load_data(reinterpret_cast<const Point<Real>*>(at)));
  }

  const Real* start;
  std::int64_t cell_stride;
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
        first(line.first),
        scale(work.tile.scale),
        is_streamed(!work.pass.writes_ring) {
    if (blocks == nullptr) return;
    blocks += cuts_before(work.tile.band_cuts[0], line.first) +
              cuts_before(work.tile.band_cuts[1], line.second);
  }

  [[nodiscard]] GRIDLOOM_DEVICE Real* in_block(std::uint32_t block, std::uint32_t cell) const {
    constexpr std::uint32_t bytes = sizeof(Real);  // These two products need only 32 bits.
    const BlockLines<Real> to = block_lines[block];
    return reinterpret_cast<Real*>(reinterpret_cast<std::byte*>(to.start) +
                                   std::uint64_t{cell * bytes} * to.cell_stride +
                                   std::uint64_t{first * bytes} * to.line_stride);
  }
  [[nodiscard]] GRIDLOOM_DEVICE Real* address_of(std::uint32_t cell) const {
    return in_block(blocks != nullptr ? blocks[cell] : 0, cell);
  }

  GRIDLOOM_DEVICE void store_aligned(Real* at, const Complex<Real>& value) const {
    device::store_data(reinterpret_cast<Point<Real>*>(at),
                       Point<Real>{value.re * scale.re, value.im * scale.im}, is_streamed);
  }
  GRIDLOOM_DEVICE void store_parts(Real* re, Real* im, const Complex<Real>& value) const {
    device::store_data(re, value.re * scale.re, is_streamed);
    device::store_data(im, value.im * scale.im, is_streamed);
  }

  const BlockLines<Real>* block_lines;
  const std::uint16_t* blocks;
  std::uint32_t first;
  Point<Real> scale;
  bool is_streamed;  ///< Only the ring is meant to stay in the cache.
};

template <class Real>
GRIDLOOM_DEVICE bool has_aligned_owners(const Pass& pass, const BlockState<Real>& state) {
  return pass.out.is_aligned && (pass.writes_ring || !state.is_misaligned);
}

}  // namespace gridloom::kernels::gpu_fft
