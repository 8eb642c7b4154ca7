#pragma once

#include <cuda_runtime_api.h>

#include <gridloom/stream.hpp>

namespace gridloom::device {

/// Throws unless `code` is success.
void check(cudaError_t code, const char* call);

inline cudaStream_t native(Stream stream) { return static_cast<cudaStream_t>(stream.handle()); }

}  // namespace gridloom::device
