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

#include "kernels/gpu/signalling.hpp"
#include "kernels/gpu_fft/targets.hpp"

namespace gridloom::kernels::gpu_fft {

GRIDLOOM_DEVICE bool draws(const Launch& launch, std::uint32_t blocks) {
  return launch.pass_count == 2 || launch.tiles > blocks;
}

/// Without a ring the order is free, and a block's first tile is that of its own number.
GRIDLOOM_DEVICE std::uint32_t draw(const Launch& launch, std::uint32_t blocks) {
  if (!draws(launch, blocks)) return launch.tiles;
  return device::add_relaxed(&launch.counters->drawn, 1) + (launch.pass_count == 2 ? 0 : blocks);
}

enum Admission : std::uint32_t { undecided, all_blocks, first_block_alone };

/// The first block performs the call's signals, and then admits the others. They must not starve
/// the work that it waits for, so they soon give way, and it then does all tiles alone. They wait
/// for longer than that takes, or else one rank that is late would make the next one late.
GRIDLOOM_DEVICE Admission await_admission(const Launch& launch) {
  std::uint32_t* const word = &launch.counters->admission;
  if (device::block_index() == 0) return Admission{device::set_if_zero(word, all_blocks)};
  const std::uint64_t end_ns = device::now_ns() + 1'000'000 + 10'000 * launch.tiles;
  do {
    // Each acquire empties the L1 cache, which running blocks share.
    if (device::load_relaxed(word) != undecided) return Admission{device::load_acquire(word)};
    device::relax();
  } while (device::now_ns() < end_ns);
  return Admission{device::set_if_zero(word, first_block_alone)};
}

template <class Real>
GRIDLOOM_DEVICE void look_at_ring(const Launch& launch, Tile<Real>& tile) {
  tile.may_begin =
      device::load_acquire(&launch.counters->done[tile.slot][1 - tile.pass].tiles) >= tile.awaited;
}

/// The release follows a barrier, so it covers all that the block has loaded and stored.
template <class Real>
GRIDLOOM_DEVICE void count_finished_tile(BlockState<Real>& state) {
  if (state.uncounted != nullptr) device::add_release(state.uncounted, 1);
  state.uncounted = nullptr;
}

/// Before any wait, the finished tile is counted: the next may well depend on it.
template <class Real>
GRIDLOOM_DEVICE void move_on(const Launch& launch, BlockState<Real>& state) {
  Tile<Real>& next = state.next;
  if (!next.exists || !next.may_begin) count_finished_tile(state);
  while (next.exists && !next.may_begin) look_at_ring(launch, next);
  state.tile = next;
  // A peer that fails does not wait for long, so its offer is looked at again and again.
  if (state.taken++ % 64 == 0) state.field = max_fields;
}

GRIDLOOM_DEVICE void copy_tables(const Launch& launch) {
  using device::Bytes16;
  for (int p = 0; p < launch.pass_count; ++p) {
    GRIDLOOM_UNROLL
    for (int kind = 0; kind < Table::kinds; ++kind) {
      const Table& table = launch.passes[p].tables[kind];
      if (table.copy_at == 0 || (p > 0 && table.copy_at == launch.passes[0].tables[kind].copy_at))
        continue;
      auto* copy = reinterpret_cast<Bytes16*>(device::shared_memory() + table.copy_at);
      device::each_in_workers(table.bytes / sizeof(Bytes16), [&](std::uint32_t i) {
        copy[i] = device::load_table(reinterpret_cast<const Bytes16*>(table.start) + i);
      });
    }
  }
}

/// The last block to leave clears the counters.
GRIDLOOM_DEVICE void leave(const Launch& launch) {
  Counters& counters = *launch.counters;
  const bool is_last =
      device::leads_scheduler() &&
      device::add_acquire_release(&counters.finished, 1) + 1 == device::block_count();
  if (!device::any_in_block(is_last)) return;
  if (device::leads_scheduler()) counters.drawn = counters.finished = counters.admission = 0;
  device::each_in_workers(2 * launch.slots.value,
                          [&](std::uint32_t i) { counters.done[i / 2][i % 2].tiles = 0; });
}

/// Calls `Body::load` and then `Body::store` for each tile that the block takes. The threads meet
/// between the two.
template <class Real, class Body>
GRIDLOOM_DEVICE void each_tile(const Launch& launch) {
  GRIDLOOM_SHARED BlockState<Real> state;
  const bool has_ring = launch.pass_count == 2;
  copy_tables(launch);
  if (device::leads_scheduler()) {
    state.uncounted = nullptr;
    state.taken = 0;
    state.is_shut = state.is_misaligned = false;
    if (!has_ring) describe(launch, device::block_index(), state.next);
  }
  device::await_earlier_kernels();
  const bool signals = !launch.call.signals.is_empty();
  if (signals && device::block_index() == 0) {
    gpu::signal(launch.call.signals);
    device::sync_block();
  }
  if (device::leads_scheduler()) {
    const bool is_alone = signals && await_admission(launch) == first_block_alone;
    state.blocks = !is_alone ? device::block_count() : device::block_index() == 0 ? 1 : 0;
    if (state.blocks == 0) {
      state.next.exists = false;
    } else if (has_ring) {
      describe(launch, draw(launch, state.blocks), state.next);
    }
  }

  while (true) {
    if (device::leads_scheduler()) move_on(launch, state);
    device::sync_block();
    device::let_next_kernel_start();  // It need not give way, since nothing more waits for a peer.
    if (!state.tile.exists) break;

    if (device::is_in_scheduler()) {
      if (state.tile.field != state.field) find_targets(launch, state);
      find_block_lines(launch, Body::work(launch, state.tile));
    }
    if (device::leads_scheduler()) {
      count_finished_tile(state);
      describe(launch, draw(launch, state.blocks), state.next);
    }
    Body::load(Body::work(launch, state.tile));
    device::sync_block();

    if (!state.is_shut) Body::store(launch, state);
    if (has_ring && device::leads_scheduler()) {
      state.uncounted = &launch.counters->done[state.tile.slot][state.tile.pass].tiles;
      if (state.next.exists && !state.next.may_begin) look_at_ring(launch, state.next);
    }
    device::sync_block();
  }
  if (signals || draws(launch, device::block_count())) leave(launch);
}

}  // namespace gridloom::kernels::gpu_fft
