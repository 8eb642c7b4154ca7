// CUDA's names for what it shares with HIP. Each vendor has a header of this name.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

#include <gridloom/stream.hpp>

#define VENDOR(name) cuda##name
/// Calls a function of the runtime, and throws if it fails.
#define GRIDLOOM_CALL(name, ...) ::gridloom::device::check(cuda##name(__VA_ARGS__), "cuda" #name)

namespace gridloom::device {

inline constexpr unsigned warp_threads = 32;

/// Throws unless `code` is success.
void check(cudaError_t code, const char* call);

inline cudaStream_t native(Stream stream) { return static_cast<cudaStream_t>(stream.handle()); }

inline cudaError_t allocate_mapped_host(void** memory, std::size_t bytes) {
  return cudaHostAlloc(memory, bytes, cudaHostAllocMapped | cudaHostAllocPortable);
}
inline void free_mapped_host(void* memory) { cudaFreeHost(memory); }

}  // namespace gridloom::device
