#include "support/fail.hpp"
#include "tune/fft.hpp"

namespace gridloom::cli {

FftWork make_fft_work() {
  fail(ErrorKind::unsupported, "--work has an FFT, but this build of Gridloom has no FFTW");
}

}  // namespace gridloom::cli
