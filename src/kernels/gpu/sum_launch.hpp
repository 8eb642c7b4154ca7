// What the host hands to the GPU kernel that works out sums.
#pragma once

#include <cstdint>

#include <gridloom/axes.hpp>
#include <gridloom/stream.hpp>

#include "kernels/gpu/divisor.hpp"
#include "kernels/gpu/state.hpp"
#include "kernels/sum_parts.hpp"
#include "schedule/sum.hpp"

namespace gridloom::kernels::gpu {

/// The axes, and the parts of an element.
inline constexpr int sum_loops = max_axes + 1;

/// Each thread has this many numbers in flight.
inline constexpr int numbers_per_thread = 4;

/// In bytes.
struct Strided {
  std::int64_t offset;
  std::int64_t strides[sum_loops];
};

struct SumTerm {
  Strided place;
  schedule::Sum::Source source;
  std::int32_t factor;
};

/// A sum of fewer than 2^31 numbers. The loops past `depth` have one turn.
struct SumJob {
  Strided place;
  Divisor count[sum_loops];
  std::uint32_t depth;
  std::uint32_t numbers;
  std::uint32_t terms;
  PartType type;
  bool accumulates;
};

/// What one block does. It repeats what lets the block load its job, its terms and its buffers at
/// once.
struct SumTile {
  std::uint32_t job;
  std::uint32_t first_term;
  std::uint32_t first_number;
  std::int32_t field;  ///< Or -1 if each field has a block for this tile.
};

struct SumLaunch {
  const SumTile* tiles = nullptr;
  const SumJob* jobs = nullptr;
  const SumTerm* terms = nullptr;
  Divisor tile_count;
  const DeviceState* device_state = nullptr;
  Buffers buffers[max_fields] = {};
};

void launch(const SumLaunch& work, int blocks, bool starts_early, Stream stream);

}  // namespace gridloom::kernels::gpu
