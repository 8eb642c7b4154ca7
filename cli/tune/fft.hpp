#pragma once

#include <gridloom/tune.hpp>

namespace gridloom::cli {

/// An item with the default values, or an error in a build without FFTW.
FftWork make_fft_work();

}  // namespace gridloom::cli
