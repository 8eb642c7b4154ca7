// Takes the kernel's place in a build without a GPU toolkit.
#include "device/runtime.hpp"
#include "kernels/gpu/gates.hpp"
#include "kernels/gpu/launch.hpp"
#include "support/fail.hpp"

namespace gridloom::kernels::gpu {

void load_kernels() { fail(ErrorKind::unsupported, "{}", device::why_unavailable()); }
void launch(const Gates&, Stream) { load_kernels(); }
void store(Word*, Word, Stream) { load_kernels(); }
void launch(const Launch&, int, Stream) { load_kernels(); }

}  // namespace gridloom::kernels::gpu
