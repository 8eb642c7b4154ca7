// Takes the place of a reduction's kernels in a build without a GPU toolkit.
#include "device/runtime.hpp"
#include "kernels/reduce/launch.hpp"
#include "support/fail.hpp"

namespace gridloom::kernels::reduction {

void load_gpu_kernels(Method) { fail(ErrorKind::unsupported, "{}", device::why_unavailable()); }
void launch(Method method, const Accumulation&, Stream) { load_gpu_kernels(method); }
void launch(Method method, const Merge&, Stream) { load_gpu_kernels(method); }

}  // namespace gridloom::kernels::reduction
