#include "device/fft.hpp"

#include "support/fail.hpp"

namespace gridloom::device {

std::unique_ptr<FftLaunch> plan_fft(const FftBatch& /*batch*/) {
  fail(ErrorKind::unsupported, "Gridloom has no FFT for AMD GPUs");
}

}  // namespace gridloom::device
