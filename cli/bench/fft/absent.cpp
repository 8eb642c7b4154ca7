#include "bench/workload.hpp"
#include "support/fail.hpp"

namespace gridloom::cli {

Workload fft_workload(Backend&, const Pencils&, const Case&, const Baselines&) {
  fail(ErrorKind::unsupported, "this build has no FFTs, because it was made without FFTW");
}

}  // namespace gridloom::cli
