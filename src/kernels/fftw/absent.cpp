// Takes the place of this folder in a build without FFTW, whose FFTs run only on a GPU.
#include "kernels/engine.hpp"
#include "support/fail.hpp"

gridloom::detail::FftState* gridloom::detail::plan_fft(const Context& context, const Layout& field,
                                                       FftTypes types, const FftOptions& options) {
  const kernels::MakeEngine make = [](bool /*measure*/) -> std::unique_ptr<kernels::Engine> {
    fail(ErrorKind::unsupported,
         "FFTs in host memory need FFTW, and this build has none: install it or set FFTW_ROOT, and "
         "build Gridloom again");
  };
  return kernels::plan_with(make, context, field, types, options);
}
