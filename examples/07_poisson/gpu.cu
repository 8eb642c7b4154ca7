#include "gpu.hpp"
#include "kernels.hpp"

template struct example::Gpu<poisson::Kernel>;
