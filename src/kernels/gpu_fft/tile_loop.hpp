// Device code: a block's way through its tiles, and where its threads meet.
#pragma once

#include <cstdint>
#include <kernel_dialect.hpp>

#include "kernels/gpu/signalling.hpp"
#include "kernels/gpu_fft/scheduler.hpp"
#include "kernels/gpu_fft/targets.hpp"

namespace gridloom::kernels::gpu_fft {

/// The kinds from `first` up to `end`.
template <int first, int end>
GRIDLOOM_DEVICE void copy_tables(const Launch& launch) {
  using device::Bytes16;
  for (int p = 0; p < launch.pass_count; ++p) {
    GRIDLOOM_UNROLL
    for (int kind = first; kind < end; ++kind) {
      const Table& table = launch.passes[p].tables[kind];
      const bool is_shared = p > 0 && table.copy_at == launch.passes[0].tables[kind].copy_at;
      if (table.copy_at == 0 || is_shared) continue;
      auto* copy = reinterpret_cast<Bytes16*>(device::shared_memory() + table.copy_at);
      device::each_in_workers(table.bytes / sizeof(Bytes16), [&](std::uint32_t i) {
        copy[i] = device::load_data(reinterpret_cast<const Bytes16*>(table.start) + i, false);
      });
    }
  }
}

/// The scheduler calls `visit(at)` for the cache lines of a tile's source, if the tile is full.
template <class Real, class Visit>
GRIDLOOM_DEVICE void each_cache_line(const Pass& pass, const Tile<Real>& tile, const Visit& visit) {
  const SourceRuns& runs = pass.runs;
  if (tile.lines[0] != pass.first_band.value) return;
  device::each_in_scheduler(runs.count * runs.cache_lines.value, [&](std::uint32_t run) {
    const std::uint32_t line = runs.cache_lines.split(run);
    const Real* const start = tile.source + std::uint64_t{run} * runs.stride;
    visit(reinterpret_cast<const std::byte*>(start) + line * gpu_line_bytes);
  });
}

/// The scheduler's part while the workers load `work.tile`.
template <class Real>
GRIDLOOM_DEVICE void prepare_stores(const Scheduler<Real>& scheduler, const Work<Real>& work) {
  const Launch& launch = scheduler.launch;
  BlockState<Real>& state = scheduler.state;
  // A peer that fails does not wait for long, so its offer is looked at again and again.
  if (state.taken % 64 == 0 || work.tile.field != state.field) find_targets(launch, state);
  find_block_lines(launch, work);
  device::sync_warp();
  if (device::leads_scheduler()) scheduler.draw_next();
}

/// Its part while they transform and store that.
template <class Real>
GRIDLOOM_DEVICE void prepare_next(const Scheduler<Real>& scheduler, const Work<Real>& work) {
  if (work.pass.runs.are_discarded) {
    each_cache_line(work.pass, work.tile, [](const std::byte* at) { device::discard(at); });
  }
  if (device::leads_scheduler()) scheduler.describe_next();
  device::sync_warp();
  const Pass& first = scheduler.launch.passes[0];
  const Tile<Real>& next = scheduler.state.next;
  if (first.runs.are_prefetched && next.exists && next.pass == 0) {
    each_cache_line(first, next, [](const std::byte* at) { device::prefetch(at); });
  }
}

/// Calls `Body::load` and then `Body::store` for each tile that the block takes. The threads meet
/// between the two.
template <class Real, class Body>
GRIDLOOM_DEVICE void each_tile(const Launch& launch) {
  GRIDLOOM_SHARED BlockState<Real> state;
  const Scheduler<Real> scheduler{launch, state};
  copy_tables<0, Table::of_rows>(launch);
  if (device::leads_scheduler()) scheduler.prepare();
  device::await_earlier_kernels();
  copy_tables<Table::of_rows, Table::kinds>(launch);
  if (scheduler.signals() && device::block_index() == 0) {
    gpu::signal(launch.call.signals);
    device::sync_block();
  }
  if (device::leads_scheduler()) scheduler.take_first();

  while (true) {
    if (device::leads_scheduler()) scheduler.move_on();
    device::sync_block();
    device::let_next_kernel_start();  // It need not give way, since nothing more waits for a peer.
    if (!state.tile.exists) break;

    if (device::is_in_scheduler()) prepare_stores(scheduler, Body::work(launch, state.tile));
    Body::load(Body::work(launch, state.tile));
    device::sync_block();

    if (device::is_in_scheduler()) prepare_next(scheduler, Body::work(launch, state.tile));
    if (!state.is_shut) Body::store(launch, state);
    if (launch.shares_ring()) {
      if (device::is_first_thread()) device::add_relaxed(&state.stored, 1);
      if (device::leads_scheduler()) scheduler.watch_ring();
    }
    device::sync_block();
  }
  if (launch.shares_ring() && device::leads_scheduler()) scheduler.leave_ring();
}

}  // namespace gridloom::kernels::gpu_fft
