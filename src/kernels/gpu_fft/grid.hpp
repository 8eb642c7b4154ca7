// How a launch takes up the GPU: its blocks, their shared memory, and its ring.
#pragma once

#include <cstdint>

#include "device/runtime.hpp"
#include "device/sharing.hpp"
#include "kernels/gpu_fft/launch.hpp"

namespace gridloom::kernels::gpu_fft {

struct GridRequest {
  const device::Properties& gpu;
  const device::Sharing& sharing;
  int real_bytes;
  std::int64_t target_count;
  bool is_packed;        ///< Whether its points are in device memory, for the vendor's library.
  std::int64_t batches;  ///< Of one field.
};

/// As many blocks as can be resident, which stay and draw their tiles. It lays out their memory.
device::Grid plan_grid(Launch& launch, const GridRequest& request);

/// Gives it its slots, for calls of at most so many `batches`. Returns the lag.
std::uint32_t plan_ring(Launch& launch, std::int64_t blocks, std::int64_t batches,
                        const device::Sharing& sharing);

/// How often the passes over so many `bytes` break off. Under a limit, MPS gives the last rank to
/// start a kernel only two thirds of its multiprocessors, until another rank's kernel ends. Ranks
/// that break off at different times share that loss. The launch after a break must not start
/// early.
int breaks_in(std::int64_t bytes, const device::Sharing& sharing);

/// Where this rank's launch ends that begins with batch or tile `first` of `all`.
std::uint32_t next_break(std::uint32_t first, std::uint32_t all, int breaks,
                         const device::Sharing& sharing);

}  // namespace gridloom::kernels::gpu_fft
