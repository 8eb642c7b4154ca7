// Device code: how a warp works out one tile of a sum. Each number belongs to one thread, which
// takes its terms in their order, so there are no atomics and the bits repeat.
#pragma once

#include <cstdint>
#include <kernel_dialect.hpp>

#include "kernels/gpu/sum_launch.hpp"

namespace gridloom::kernels::gpu {

/// Where one thread's numbers lie in a buffer.
struct Steps {
  std::int64_t offset;
  std::int64_t step;

  [[nodiscard]] constexpr std::int64_t operator[](int i) const { return offset + i * step; }
};

/// One thread's part of a job.
struct SumShare {
  struct Term {
    Steps place;
    schedule::Sum::Source source;
    std::int32_t factor;
  };

  std::uint32_t turns[max_sum_loops];
  std::uint32_t numbers;

  GRIDLOOM_DEVICE static SumShare of(const SumJob& job, std::uint32_t thread) {
    SumShare share{};
    std::uint32_t rest = thread;
    std::uint32_t stepped_turn = 0;  // Indexing for it would move the turns out of registers.
    GRIDLOOM_UNROLL
    for (int loop = 0; loop < max_sum_loops; ++loop) {
      const std::uint32_t turn = share.turns[loop] = job.count[loop].split(rest);
      stepped_turn = loop == job.stepped ? turn : stepped_turn;
    }
    share.numbers = thread < job.threads ? job.numbers + (stepped_turn < job.with_more ? 1 : 0) : 0;
    return share;
  }

  GRIDLOOM_DEVICE Steps in(const SumPlace& place) const {
    Steps steps{place.offset, place.step};
    GRIDLOOM_UNROLL
    for (int loop = 0; loop < max_sum_loops; ++loop) {
      steps.offset += turns[loop] * place.strides[loop];
    }
    return steps;
  }

  GRIDLOOM_DEVICE Term in(const SumTerm& term) const {
    return {in(term.place), term.source, term.factor};
  }
};

template <class Visit>
GRIDLOOM_DEVICE void each_number(std::uint32_t count, const Visit& visit) {
  GRIDLOOM_UNROLL
  for (int i = 0; i < numbers_per_thread; ++i) {
    if (static_cast<std::uint32_t>(i) < count) visit(i);
  }
}

/// What one thread does in number `block` of the blocks that share `tiles`. A small sum takes as
/// long as its chain of dependent loads. So the tables, which no kernel writes, are read before
/// `may_start(thread)`, and a failure of the plan stops only the stores.
template <class MayStart>
GRIDLOOM_DEVICE void sum_share(const SumLaunch& work, const SumTiles& tiles, std::uint32_t block,
                               int thread, const MayStart& may_start) {
  std::uint32_t index = block * sum_tiles_per_block + thread / sum_tile_threads;
  const bool has_tile = index < tiles.count;
  if (!has_tile) index = 0;
  const SumTile tile = work.tile_table[tiles.first + tiles.listed.split(index)];
  const Buffers buffers = work.buffers[tile.field < 0 ? index : tile.field];
  const SumJob job = work.jobs[tile.job];
  const SumShare share = SumShare::of(job, tile.first_thread + thread % sum_tile_threads);
  Steps target = share.in(job.place);
  SumShare::Term term = share.in(work.terms[tile.first_term]);
  if (!may_start(thread) || !has_tile) return;
  const Word failed = device::load_relaxed(&work.device_state->failed);

  with_part_type(job.type, [&](auto zero) {
    using T = decltype(zero);
    T sums[numbers_per_thread] = {};
    each_number(job.accumulates ? share.numbers : 0,
                [&](int i) { sums[i] = device::load_global<T>(buffers.to + target[i]); });
    GRIDLOOM_NO_UNROLL
    for (std::uint32_t t = 0; t < job.terms; ++t) {
      if (t > 0) term = share.in(work.terms[tile.first_term + t]);
      const std::byte* from = term.source == schedule::Sum::workspace ? buffers.from : buffers.to;
      T values[numbers_per_thread] = {};
      each_number(share.numbers,
                  [&](int i) { values[i] = device::load_global<T>(from + term.place[i]); });
      each_number(numbers_per_thread, [&](int i) {
        const T value = times(term.factor, values[i]);
        sums[i] = t > 0 || job.accumulates ? static_cast<T>(sums[i] + value) : value;
      });
      if (term.source != schedule::Sum::moved || failed != 0) continue;
      each_number(share.numbers,
                  [&](int i) { device::store_global(buffers.to + term.place[i], zero); });
    }
    if (failed != 0) return;
    // Otherwise the addresses of the first loads are kept, and do not fit in registers.
    if (job.accumulates) target = share.in(work.jobs[tile.job].place);
    each_number(share.numbers,
                [&](int i) { device::store_global(buffers.to + target[i], sums[i]); });
  });
}

/// All threads of the block call this together, and so they do `may_start`.
template <class MayStart>
GRIDLOOM_DEVICE void sum_tiles(const SumLaunch& work, const SumTiles& tiles, std::uint32_t block,
                               const MayStart& may_start) {
  device::each_thread<block_threads>(
      [&](int thread) { sum_share(work, tiles, block, thread, may_start); });
}

}  // namespace gridloom::kernels::gpu
