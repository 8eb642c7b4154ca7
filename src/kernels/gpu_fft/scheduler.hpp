// Device code: which tiles a block takes, and what it waits for.
//
// One warp of each block, its scheduler, sees to that while the others transform. All that lasts
// from tile to tile is in shared memory, since the butterflies leave no register for it.
//
// Blocks draw tiles in rising order, and a tile waits only for lower ones, which running blocks
// hold. So no tile ever waits for a block to start, or for a peer.
#pragma once

#include <cstdint>
#include <kernel_dialect.hpp>

#include "kernels/gpu_fft/tile.hpp"

namespace gridloom::kernels::gpu_fft {

/// Its functions are for the thread that leads the scheduler.
template <class Real>
struct Scheduler {
  [[nodiscard]] GRIDLOOM_DEVICE bool signals() const { return !launch.call.signals.is_empty(); }

  /// It reads nothing that an earlier kernel writes. Without a shared ring the order of the tiles
  /// is free, and a block's first are those of its own number.
  GRIDLOOM_DEVICE void prepare() const {
    state.uncounted = nullptr;
    state.taken = 0;
    state.stored = 0;
    state.is_alone = state.is_shut = state.is_misaligned = false;
    if (launch.shares_ring()) return;
    take(device::block_index());
    describe(launch, state.drawn, state.next);
  }

  /// In the first block, this comes after the call's signals.
  GRIDLOOM_DEVICE void take_first() const {
    const bool is_first = device::block_index() == 0;
    std::uint32_t* const word = &launch.counters->admission;
    if (signals() && is_first) state.is_alone = device::set_if_zero(word, all_blocks) != all_blocks;
    if (launch.shares_ring()) {
      take(state.is_alone ? 0 : draw());
      describe(launch, state.drawn, state.next);
    }
    if (signals() && !is_first && !is_admitted()) {
      state.next.exists = state.next.must_wait = false;
      if (!launch.shares_ring()) leave();
    }
  }

  /// Before any wait, the finished tile is counted: the next may well depend on it.
  GRIDLOOM_DEVICE void move_on() const {
    if (state.next.must_wait) count_finished_tile();
    while (state.next.must_wait) look_at_ring();
    state.tile = state.next;
  }

  /// While the workers load a tile.
  GRIDLOOM_DEVICE void draw_next() const {
    ++state.taken;
    if (++state.drawn == state.end_drawn && !state.is_alone) take(draw());
    count_finished_tile();
  }

  /// While they transform and store it.
  GRIDLOOM_DEVICE void describe_next() const {
    describe(launch, state.drawn, state.next);
    if (launch.shares_ring()) {
      state.uncounted = &launch.counters->done[state.tile.slot][state.tile.pass].tiles;
    } else if (!state.next.exists && (signals() || must_draw())) {
      leave();
    }
  }

  /// Until the ring is ready for the next tile, or the workers are.
  GRIDLOOM_DEVICE void watch_ring() const {
    for (bool is_last_look = false; !is_last_look;) {
      is_last_look = device::add_relaxed(&state.stored, 0) == state.taken;
      if (!state.next.must_wait) return;
      look_at_ring();
    }
  }

  GRIDLOOM_DEVICE void leave_ring() const {
    count_finished_tile();
    leave();
  }

  const Launch& launch;
  BlockState<Real>& state;

 private:
  enum Admission : std::uint32_t { undecided, all_blocks, first_block_alone };

  [[nodiscard]] GRIDLOOM_DEVICE bool must_draw() const {
    return launch.shares_ring() || launch.tiles > device::block_count() * launch.tiles_drawn();
  }

  [[nodiscard]] GRIDLOOM_DEVICE std::uint32_t draw() const {
    const std::uint32_t given = launch.shares_ring() ? 0 : device::block_count();
    return must_draw() ? given + device::add_relaxed(&launch.counters->drawn, 1) : given;
  }

  GRIDLOOM_DEVICE void take(std::uint32_t number) const {
    state.drawn = number * launch.tiles_drawn();
    state.end_drawn = state.drawn + launch.tiles_drawn();
  }

  /// The first block performs the call's signals, and then admits the others. They must not starve
  /// the work that it waits for, so they soon give way, and it then does all tiles alone. They wait
  /// for longer than that takes, or else one rank that is late would make the next one late.
  [[nodiscard]] GRIDLOOM_DEVICE bool is_admitted() const {
    std::uint32_t* const word = &launch.counters->admission;
    const std::uint64_t end_ns = device::now_ns() + 1'000'000 + 10'000 * launch.tiles;
    do {
      // Each acquire empties the L1 cache, which running blocks share.
      if (device::load_relaxed(word) != undecided) return device::load_acquire(word) == all_blocks;
      device::relax();
    } while (device::now_ns() < end_ns);
    return device::set_if_zero(word, first_block_alone) == all_blocks;
  }

  GRIDLOOM_DEVICE void look_at_ring() const {
    Tile<Real>& next = state.next;
    const std::uint32_t* const done = &launch.counters->done[next.slot][1 - next.pass].tiles;
    next.must_wait =
        device::load_relaxed(done) < next.awaited || device::load_acquire(done) < next.awaited;
  }

  /// The release follows a barrier, so it covers all that the block has loaded and stored.
  GRIDLOOM_DEVICE void count_finished_tile() const {
    if (state.uncounted != nullptr) device::add_release(state.uncounted, 1);
    state.uncounted = nullptr;
  }

  /// The block has done with the counters. The last one clears them.
  GRIDLOOM_DEVICE void leave() const {
    Counters& counters = *launch.counters;
    if (device::add_acquire_release(&counters.finished, 1) + 1 != device::block_count()) return;
    counters.drawn = counters.finished = counters.admission = 0;
    for (std::uint32_t slot = 0; launch.shares_ring() && slot < launch.slots.value; ++slot) {
      counters.done[slot][0].tiles = counters.done[slot][1].tiles = 0;
    }
  }
};

}  // namespace gridloom::kernels::gpu_fft
