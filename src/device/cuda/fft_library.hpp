// Which FFT library goes with CUDA. Each vendor has a header of this name.
#pragma once

#include <cuda_runtime_api.h>

#include <string>
#include <vector>

namespace gridloom::device {

using FftHandle = int;
inline constexpr const char* fft_prefix = "cufft";

/// The copy that the process has, then the loader's, then that of the build's toolkit. cuFFT's
/// major version is one below CUDA's.
inline std::vector<std::string> fft_library_paths() {
  const std::string file = "libcufft.so." + std::to_string(CUDART_VERSION / 1000 - 1);
  return {file, GRIDLOOM_CUDA_FOLDER "/" + file, "/usr/local/cuda/lib64/" + file};
}

}  // namespace gridloom::device
