#include "gpu.hpp"
#include "kernels.hpp"

template struct example::Gpu<taylor_green::Kernel>;
