#include "tune/fft.hpp"

namespace gridloom::cli {

FftWork make_fft_work() { return {}; }

}  // namespace gridloom::cli
