// Device code: what a block knows of its tiles, and how it finds that from a tile's number.
#pragma once

#include <cstdint>
#include <kernel_dialect.hpp>

#include "kernels/gpu_fft/launch.hpp"

namespace gridloom::kernels::gpu_fft {

template <class Real>
struct alignas(16) Tile {
  bool exists;
  bool must_wait;  ///< For the ring, which is not yet known to have room or data for it.
  std::uint32_t pass;
  std::uint32_t field;
  std::uint32_t index;  ///< In its batch.
  std::uint32_t segment;
  std::uint32_t lines[2];  ///< Along each band.
  /// Of its first cell, as the pass's blocks count.
  std::uint32_t corner[most_axes];
  std::uint32_t slot;
  std::uint32_t awaited;  ///< The tiles that the other pass must have done in that slot.
  const Real* source;
  Point<Real> scale;
  const std::byte* tables[Table::kinds];
  /// Those of the pass, from the tile's first line on, or null.
  const std::uint16_t* owners;
  const std::uint32_t* band_cuts[2];
};

/// In shared memory.
template <class Real>
struct BlockState {
  Tile<Real> tile;
  Tile<Real> next;
  std::uint32_t* uncounted;  ///< The ring's counter that a finished tile has yet to raise, or null.
  std::uint32_t field;       ///< Whose targets have been found.
  std::uint32_t drawn;       ///< The number of the next tile.
  std::uint32_t end_drawn;   ///< Of those that were drawn with it.
  std::uint32_t taken;       ///< Tiles so far.
  /// Of those, how many the first worker has stored. It only ends the scheduler's polling.
  std::uint32_t stored;
  bool is_alone;       ///< It is the first block, and the others have given way.
  bool is_shut;        ///< The plan has failed, or a peer has taken back its offer.
  bool is_misaligned;  ///< Some target does not start as a Point.
};

/// What all threads of a block work on.
template <class Real>
struct Work {
  const Pass& pass;
  const Tile<Real>& tile;
  Point<Real>* points;
  BlockLines<Real>* block_lines;
  /// Known when compiling. If it is true, nothing is truncated or multiplied.
  bool is_plain = false;
  std::uint32_t segment = 0;

  [[nodiscard]] GRIDLOOM_DEVICE Work plain() const {
    Work same = *this;
    same.is_plain = true;
    return same;
  }
  [[nodiscard]] GRIDLOOM_DEVICE bool truncates(const Side& side) const {
    return !is_plain && side.is_truncated;
  }
  [[nodiscard]] GRIDLOOM_DEVICE bool multiplies_source() const {
    return !is_plain && pass.in.multiplies && pass.product.multiplier.changes_modes();
  }
};

GRIDLOOM_DEVICE std::uint32_t least_of(std::uint32_t a, std::uint32_t b) { return a < b ? a : b; }

struct TileNumber {
  std::uint32_t pass;
  std::uint32_t batch;
  std::uint32_t index;
};

/// The first pass does `lag` batches, then the two take turns, and the second does the rest.
GRIDLOOM_DEVICE TileNumber decode(const Launch& work, std::uint32_t number) {
  const std::uint32_t firsts = work.passes[0].tiles.value;
  if (number < work.lag * firsts) {
    const std::uint32_t index = work.passes[0].tiles.split(number);
    return {0, number, index};
  }
  number -= work.lag * firsts;
  const std::uint32_t turns = work.batches - work.lag;
  if (number < turns * work.tiles_of_both.value) {
    const std::uint32_t index = work.tiles_of_both.split(number);
    return index < firsts ? TileNumber{0, number + work.lag, index}
                          : TileNumber{1, number, index - firsts};
  }
  number -= turns * work.tiles_of_both.value;
  const std::uint32_t index = work.passes[1].tiles.split(number);
  return {1, turns + number, index};
}

template <class Real>
GRIDLOOM_DEVICE void describe(const Launch& work, std::uint32_t number, Tile<Real>& tile) {
  tile.exists = number < work.tiles;
  tile.must_wait = false;
  if (!tile.exists) return;
  TileNumber place = decode(work, work.first_tile + number);
  const Pass& pass = work.passes[place.pass];
  std::uint32_t batch = work.first_batch + place.batch;
  tile.pass = place.pass;
  tile.slot = work.has_own_slots ? device::block_index() : work.slots.split(place.batch);
  tile.awaited = (place.batch + place.pass) * work.passes[1 - place.pass].tiles.value;
  tile.must_wait = work.shares_ring() && tile.awaited > 0;
  tile.segment = pass.segments.split(place.index);
  tile.index = place.index;

  GRIDLOOM_UNROLL
  for (int kind = 0; kind < Table::kinds; ++kind) {
    const Table& table = pass.tables[kind];
    tile.tables[kind] = table.copy_at != 0 ? device::shared_memory() + table.copy_at : table.start;
  }
  // This may run before the copies are complete.
  const std::byte* of_owners = pass.tables[Table::of_owners].start;

  std::int64_t offset = pass.source_offset;
  std::uint32_t cuts = 0;
  bool is_empty = false;
  // Tiles that follow each other share rows, and so the memory's pages.
  const std::uint32_t along_band = pass.axes[pass.bands[0]].tiles.split(place.index);
  GRIDLOOM_UNROLL
  for (int a = 0; a < most_axes; ++a) {
    if (a >= 3 && a >= work.axes) break;
    const Axis& axis = pass.axes[a];
    const std::uint32_t in_batch =
        (a == pass.bands[0] ? along_band : axis.tiles.split(place.index)) * axis.step;
    const std::uint32_t at = work.batches_along[a].split(batch) * work.batch_extents[a] + in_batch;
    is_empty = is_empty || at >= axis.extent;
    tile.corner[a] = pass.writes_ring ? in_batch : at;
    offset += (pass.reads_ring ? in_batch : at) * axis.stride;
    if (a == pass.bands[0] || a == pass.bands[1]) {
      const int band = a == pass.bands[0] ? 0 : 1;
      tile.band_cuts[band] =
          axis.cuts.exists() ? axis.cuts.in(tile.tables[Table::of_owners]) + at : nullptr;
      tile.lines[band] =
          least_of(axis.step, least_of(axis.extent - at, work.batch_extents[a] - in_batch));
    } else if (!is_empty && axis.cuts.exists()) {
      cuts += axis.cuts.in(of_owners)[at];
    }
  }
  if (is_empty) tile.lines[0] = tile.lines[1] = 0;
  tile.owners =
      pass.owners.exists() ? pass.owners.in(tile.tables[Table::of_owners]) + cuts : nullptr;
  tile.field = batch;
  const std::byte* source = pass.reads_ring ? work.ring : work.call.fields[batch].in;
  if (pass.reads_ring) offset += tile.slot * work.slot_numbers;
  tile.source = reinterpret_cast<const Real*>(source) + offset;
  const auto factor = static_cast<Real>(pass.factor);
  tile.scale = {factor, pass.out.conjugates ? -factor : factor};
}

}  // namespace gridloom::kernels::gpu_fft
