// The two passes of a reduction, and their forms for the host and for a GPU.
#pragma once

#include <cstddef>
#include <cstdint>

#include <gridloom/stream.hpp>

#include "kernels/reduce/accumulators.hpp"
#include "kernels/reduce/walk.hpp"

namespace gridloom::kernels {
class ThreadPool;
}

namespace gridloom::kernels::reduction {

/// Reads a box, and overwrites `walk.sets` sets of accumulators.
struct Accumulation {
  Walk walk;
  const std::byte* first_term = nullptr;
  std::byte* accumulators = nullptr;
};

/// Merges `sets` sets of `results` accumulators into the first `remaining` of them.
struct Merge {
  std::byte* accumulators = nullptr;
  std::int64_t results = 0;
  std::int64_t sets = 0;
  std::int64_t remaining = 1;
  /// If not null, one set remains, and its results go here in place of it.
  std::byte* values = nullptr;

  /// Does the work for one of the `remaining * results` accumulators.
  template <class Accumulator>
  constexpr void run(Accumulator* all, typename Accumulator::Value* out, std::int64_t index) const {
    Accumulator total = all[index];
    const std::int64_t stride = remaining * results;
    for (std::int64_t at = index + stride; at < sets * results; at += stride) total.merge(all[at]);
    if (out != nullptr) {
      out[index] = total.result();
    } else {
      all[index] = total;
    }
  }
};

void run_on_host(Method method, const Accumulation& work, ThreadPool& pool);
void run_on_host(Method method, const Merge& work, ThreadPool& pool);

// A multiprocessor holds so many blocks of so many threads.
inline constexpr int gpu_block_threads = 256;
inline constexpr int gpu_resident_blocks = 4;

void load_gpu_kernels(Method method);
void launch(Method method, const Accumulation& work, Stream stream);
void launch(Method method, const Merge& work, Stream stream);

}  // namespace gridloom::kernels::reduction
