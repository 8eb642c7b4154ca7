// Takes the kernels' place in a build without a GPU toolkit.
#include "device/runtime.hpp"
#include "kernels/gpu/gates.hpp"
#include "kernels/gpu/launch.hpp"
#include "kernels/gpu/sum_launch.hpp"
#include "kernels/gpu_fft/launch.hpp"
#include "support/fail.hpp"

namespace gridloom::kernels::gpu {

bool load_kernels() { fail(ErrorKind::unsupported, "{}", device::why_unavailable()); }
void launch(const Gates&, Stream) { load_kernels(); }
void store(Word*, Word, Stream) { load_kernels(); }
void launch(const Launch&, int, Stream) { load_kernels(); }
void launch(const SumLaunch&, bool, Stream) { load_kernels(); }
void launch(const SummingExchange&, Stream) { load_kernels(); }
void launch(const BetweenWrites&, bool, Stream) { load_kernels(); }

}  // namespace gridloom::kernels::gpu

namespace gridloom::kernels::gpu_fft {

template <class Real>
bool Kernels<Real>::load(Kernel, std::int64_t) {
  return gpu::load_kernels();
}

template <class Real>
void Kernels<Real>::launch(Kernel, const Launch&, const device::Grid&, Stream) {
  gpu::load_kernels();
}

template <class Real>
void Kernels<Real>::upload(const Upload&, Stream) {
  gpu::load_kernels();
}

template struct Kernels<float>;
template struct Kernels<double>;

}  // namespace gridloom::kernels::gpu_fft
