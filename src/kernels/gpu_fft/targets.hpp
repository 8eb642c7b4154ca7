// Device code: a block's scheduler finds where the results of a tile go.
#pragma once

#include <cstdint>
#include <kernel_dialect.hpp>

#include "kernels/gpu_fft/tile.hpp"

namespace gridloom::kernels::gpu_fft {

/// In shared memory, by Target.
GRIDLOOM_DEVICE std::byte** targets_of(const Launch& launch) {
  return reinterpret_cast<std::byte**>(device::shared_memory() + launch.targets_at);
}

template <class Real>
GRIDLOOM_DEVICE void find_targets(const Launch& launch, BlockState<Real>& state) {
  const Call& call = launch.call;
  const std::uint32_t field = state.tile.field;
  const auto set = [&](std::uint32_t target, std::byte* address) {
    targets_of(launch)[target] = address;
    if (!device::is_aligned<Point<Real>>(address)) state.is_misaligned = true;
  };
  const Word failed = device::load_relaxed(&call.state->failed);
  device::each_in_scheduler(call.peer_count, [&](std::uint32_t p) {
    const MappedPeer peer = call.peers[p];
    if (!peer.sends) return;
    device::store_relaxed(&peer.mine->writing, 1);
    const Word ready = device::load_relaxed(&peer.mine->destinations[0]);
    const Word word = field == 0 ? ready : device::load_relaxed(&peer.mine->destinations[field]);
    if (Destination::from(ready).signature != call.signature) {
      state.is_shut = true;
      device::store_relaxed(&call.state->skipped_writes, 1);
    }
    set(Target::first_peer + p, peer.window + Destination::from(word).offset);
  });
  device::sync_warp();
  if (device::leads_scheduler()) {
    if (failed != 0) state.is_shut = true;
    set(Target::own, call.fields[field].own);
    set(Target::slice_buffer, call.fields[field].slice_buffer);
    state.field = field;
  }
  device::sync_warp();
}

template <class Real>
GRIDLOOM_DEVICE void find_block_lines(const Launch& launch, const Work<Real>& work) {
  const Pass& pass = work.pass;
  const Tile<Real>& tile = work.tile;
  device::each_in_scheduler(tile.lines[1] * pass.block_count.value, [&](std::uint32_t index) {
    std::uint32_t second = index;
    const Block& block =
        pass.blocks.in(tile.tables[Table::of_owners])[pass.block_count.split(second)];
    std::int64_t offset = block.offset + std::int64_t{second} * block.strides[pass.bands[1]];
    GRIDLOOM_UNROLL
    for (int a = 0; a < most_axes; ++a) {
      if (a < launch.axes) offset += std::int64_t{tile.corner[a]} * block.strides[a];
    }
    if (pass.writes_ring) offset += tile.slot * launch.slot_numbers;
    std::byte* target = pass.writes_ring ? launch.ring : targets_of(launch)[block.target];
    work.block_lines[index] = {reinterpret_cast<Real*>(target) + offset, block.strides[pass.axis],
                               block.strides[pass.bands[0]]};
  });
}

}  // namespace gridloom::kernels::gpu_fft
