// A build without a GPU toolkit never gets this far: it cannot make a device context.
#include "fft/gpu/pointwise.hpp"

namespace gridloom::fft::gpu {

void load_kernels() {}
void launch(const Pointwise& /*work*/, Stream /*stream*/) {}

}  // namespace gridloom::fft::gpu
