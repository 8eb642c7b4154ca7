// Takes the kernel's place in a build without a GPU toolkit.
#include "copy/gpu/gates.hpp"
#include "copy/gpu/launch.hpp"
#include "device/runtime.hpp"
#include "support/fail.hpp"

namespace gridloom::copy::gpu {

void load_kernels() { fail(ErrorKind::unsupported, "{}", device::why_unavailable()); }
void launch(const Gates&, Stream) { load_kernels(); }
void store(Word*, Word, Stream) { load_kernels(); }
void launch(const Launch&, int, Stream) { load_kernels(); }

}  // namespace gridloom::copy::gpu
