// What the host hands to the GPU kernels that work out sums.
#pragma once

#include <cstdint>

#include <gridloom/stream.hpp>

#include "kernels/gpu/divisor.hpp"
#include "kernels/gpu/launch.hpp"
#include "kernels/sum_loops.hpp"

namespace gridloom::kernels::gpu {

/// The most numbers that a thread takes. It has them all in flight.
inline constexpr int numbers_per_thread = 8;

/// A tile is the work of only a warp, so that many small edges need few blocks.
inline constexpr int sum_tile_threads = 32;
inline constexpr int sum_tiles_per_block = block_threads / sum_tile_threads;

/// In bytes.
struct alignas(16) SumPlace {
  std::int64_t offset;
  std::int64_t step;                    ///< Between the numbers of one thread.
  std::int64_t strides[max_sum_loops];  ///< Between threads.
};

struct SumTerm {
  SumPlace place;
  schedule::Sum::Source source;
  std::int32_t factor;
};

/// A sum, whose loops count fewer than 2^31 threads. One loop, the *stepped* one, is shorter than
/// the sum's, and each thread goes through the rest in steps of that length.
struct SumJob {
  SumPlace place;
  Divisor count[max_sum_loops];
  std::uint32_t threads;
  std::int32_t stepped;
  std::uint32_t numbers;    ///< Of each thread.
  std::uint32_t with_more;  ///< Threads at an earlier turn of the stepped loop take one more.
  std::uint32_t terms;
  PartType type;
  bool accumulates;
};

/// It repeats what lets a thread load its job, its first term and its buffers at once.
struct alignas(16) SumTile {
  std::uint32_t job;
  std::uint32_t first_term;
  std::uint32_t first_thread;
  std::int32_t field;  ///< Or -1 if the tile is worked out for each field.
};

/// Tiles that may run side by side.
struct SumTiles {
  std::uint32_t first = 0;
  Divisor listed{};
  std::uint32_t count = 0;  ///< Those that are listed, times the fields if those are alike.

  [[nodiscard]] constexpr int blocks() const {
    return static_cast<int>((count + sum_tiles_per_block - 1) / sum_tiles_per_block);
  }
};

struct SumLaunch {
  const SumTile* tile_table = nullptr;
  const SumJob* jobs = nullptr;
  const SumTerm* terms = nullptr;  ///< Even a job that has none may load one.
  const DeviceState* device_state = nullptr;
  Buffers buffers[max_fields] = {};
  SumTiles tiles{};
};

/// How a block of late sums and the last copying block settle which of them works those out. The
/// first of the two sets the word, and the one that does the work clears it.
enum Handover : std::uint32_t { unsettled, all_arrived, given_up };

/// An exchange that permutes nothing, and sums in the same launch. Its blocks are the copying ones,
/// then those of the early sums, which wait for nothing, and then those of the late ones.
struct SummingExchange {
  Launch copies;
  std::uint32_t copying_blocks = 0;
  SumLaunch early;
  SumTiles late;
  std::uint32_t* handovers = nullptr;  ///< One for each late block.
};

void launch(const SumLaunch& work, bool starts_early, Stream stream);
void launch(const SummingExchange& work, Stream stream);

}  // namespace gridloom::kernels::gpu
