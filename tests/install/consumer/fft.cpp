// Fails unless the installed library transforms an impulse into a flat spectrum.
#include <algorithm>

#include <gridloom/fft.hpp>
#include <gridloom/gridloom.hpp>

namespace gl = gridloom;

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const gl::Context ctx(MPI_COMM_WORLD);
  const gl::Layout x = gl::Pencils(ctx, {12, 9, 10}).along(0);
  gl::Fft<double> fft(ctx, x);
  gl::Array<double> u(ctx, x);
  gl::Array<std::complex<double>> modes(ctx, fft.spectrum());
  if (x.box().contains({0, 0, 0})) u[x.origin()] = 1;
  fft.forward(u, modes);
  MPI_Finalize();
  return std::ranges::all_of(modes, [](auto mode) { return abs(mode - 1.0) < 1e-12; }) ? 0 : 1;
}
