// How a launch takes up the GPU: its blocks, their shared memory, and its ring.
#pragma once

#include <cstdint>

#include "device/runtime.hpp"
#include "kernels/gpu_fft/launch.hpp"

namespace gridloom::kernels::gpu_fft {

struct GridRequest {
  const device::Properties& gpu;
  int real_bytes;
  std::int64_t target_count;
  bool is_packed;  ///< Whether its points are in device memory, for the vendor's library.
};

/// As many blocks as can be resident, which stay and draw their tiles. It lays out their memory.
device::Grid plan_grid(Launch& launch, const GridRequest& request);

/// Gives it its slots, for calls of at most so many `batches`. Returns the lag.
std::uint32_t plan_ring(Launch& launch, std::int64_t blocks, std::int64_t batches);

}  // namespace gridloom::kernels::gpu_fft
