#include "kernels/gpu_fft/kernels.hpp"

template struct gridloom::kernels::gpu_fft::Kernels<double>;
