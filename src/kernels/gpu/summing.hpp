// Device code: how a block works out one tile of a sum. Each number belongs to one thread, which
// takes its terms in their order, so there are no atomics and the bits repeat.
#pragma once

#include <cstdint>
#include <kernel_dialect.hpp>

#include "kernels/gpu/launch.hpp"
#include "kernels/gpu/sum_launch.hpp"

namespace gridloom::kernels::gpu {

/// A number's turn in each of the first `Depth` loops.
template <int Depth>
struct Turns {
  std::uint32_t of_loop[Depth];

  GRIDLOOM_DEVICE std::int64_t offset_in(const Strided& place) const {
    std::int64_t at = place.offset;
    GRIDLOOM_UNROLL
    for (int loop = 0; loop < Depth; ++loop) at += of_loop[loop] * place.strides[loop];
    return at;
  }
};

/// The numbers from `first` on, a block's width apart. All loads of a term come before its stores.
template <class T, int Depth>
GRIDLOOM_DEVICE void sum_numbers(const SumJob& job, const SumTerm* terms, Buffers buffers,
                                 std::uint32_t first) {
  const std::uint32_t numbers = job.numbers;
  const auto each_number = [&](const auto& visit) {
    GRIDLOOM_UNROLL
    for (int i = 0; i < numbers_per_thread; ++i) {
      if (first + i * block_threads < numbers) visit(i);
    }
  };

  Turns<Depth> turns[numbers_per_thread] = {};
  std::byte* targets[numbers_per_thread] = {};
  T sums[numbers_per_thread] = {};
  each_number([&](int i) {
    std::uint32_t rest = first + i * block_threads;
    GRIDLOOM_UNROLL
    for (int loop = 0; loop < Depth; ++loop) turns[i].of_loop[loop] = job.count[loop].split(rest);
    targets[i] = buffers.to + turns[i].offset_in(job.place);
    if (job.accumulates) sums[i] = device::load_global<T>(targets[i]);
  });

  GRIDLOOM_NO_UNROLL
  for (std::uint32_t t = 0; t < job.terms; ++t) {
    const SumTerm term = terms[t];
    const std::byte* from = term.source == schedule::Sum::workspace ? buffers.from : buffers.to;
    T values[numbers_per_thread] = {};
    each_number(
        [&](int i) { values[i] = device::load_global<T>(from + turns[i].offset_in(term.place)); });
    each_number([&](int i) {
      const T value = times(term.factor, values[i]);
      sums[i] = t > 0 || job.accumulates ? static_cast<T>(sums[i] + value) : value;
      if (term.source == schedule::Sum::moved) {
        device::store_global(buffers.to + turns[i].offset_in(term.place), T{});
      }
    });
  }
  each_number([&](int i) { device::store_global(targets[i], sums[i]); });
}

template <class T>
GRIDLOOM_DEVICE void sum_tile_of(const SumJob& job, const SumTerm* terms, Buffers buffers,
                                 std::uint32_t first) {
  device::each_thread<block_threads>([&](int thread) {
    if (job.depth <= 3) return sum_numbers<T, 3>(job, terms, buffers, first + thread);
    sum_numbers<T, sum_loops>(job, terms, buffers, first + thread);
  });
}

/// All threads of the block call this together. No kernel writes the tables, so the block reads
/// them while the exchange may still be ending.
GRIDLOOM_DEVICE void sum_tile(const SumLaunch& work) {
  std::uint32_t field = device::block_index();
  const SumTile tile = work.tiles[work.tile_count.split(field)];
  const SumJob job = work.jobs[tile.job];
  const Buffers buffers = work.buffers[tile.field < 0 ? field : tile.field];
  device::await_earlier_kernels();
  device::let_next_kernel_start();
  if (device::load_relaxed(&work.device_state->failed) != 0) return;
  with_part_type(job.type, [&](auto zero) {
    sum_tile_of<decltype(zero)>(job, work.terms + tile.first_term, buffers, tile.first_number);
  });
}

}  // namespace gridloom::kernels::gpu
