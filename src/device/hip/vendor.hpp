// HIP's names for what it shares with CUDA. Each vendor has a header of this name.
#pragma once

#include <hip/hip_runtime_api.h>

#include <cstddef>

#include <gridloom/stream.hpp>

#define VENDOR(name) hip##name
/// Calls a function of the runtime, and throws if it fails.
#define GRIDLOOM_CALL(name, ...) ::gridloom::device::check(hip##name(__VA_ARGS__), "hip" #name)

namespace gridloom::device {

/// On the GPUs made for computing.
inline constexpr unsigned warp_threads = 64;

/// Throws unless `code` is success.
void check(hipError_t code, const char* call);

inline hipStream_t native(Stream stream) { return static_cast<hipStream_t>(stream.handle()); }

/// Only coherent memory shows the host's stores to a kernel that is already running.
inline hipError_t allocate_mapped_host(void** memory, std::size_t bytes) {
  return hipHostMalloc(memory, bytes,
                       hipHostMallocMapped | hipHostMallocPortable | hipHostMallocCoherent);
}
inline void free_mapped_host(void* memory) { static_cast<void>(hipHostFree(memory)); }

}  // namespace gridloom::device
