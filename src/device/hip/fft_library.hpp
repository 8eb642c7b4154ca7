// Which FFT library goes with HIP. Each vendor has a header of this name.
#pragma once

#include <cstdlib>
#include <string>
#include <vector>

namespace gridloom::device {

using FftHandle = void*;
inline constexpr const char* fft_prefix = "hipfft";

/// The copy that the process has, then the loader's, then ROCm's own.
inline std::vector<std::string> fft_library_paths() {
  const std::string file = "libhipfft.so.0";
  const char* rocm = std::getenv("ROCM_PATH");
  return {file, std::string(rocm != nullptr ? rocm : "/opt/rocm") + "/lib/" + file};
}

}  // namespace gridloom::device
