// A build without a GPU toolkit never gets this far: it cannot make a device context.
#include "kernels/cufft/pointwise.hpp"

namespace gridloom::kernels::cufft {

void load_kernels() {}
void launch(const Pointwise& /*work*/, Stream /*stream*/) {}

}  // namespace gridloom::kernels::cufft
