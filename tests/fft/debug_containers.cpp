// A program whose standard containers are laid out differently from the library's. It is compiled
// with _GLIBCXX_DEBUG.
#include <cstdlib>
#include <vector>

#include <gridloom/fft.hpp>
#include <gridloom/gridloom.hpp>

int main(int argc, char** argv) {
  namespace gl = gridloom;
  MPI_Init(&argc, &argv);
  const gl::Context context(MPI_COMM_SELF);
  const gl::Layout x = gl::Pencils(context, std::vector{4, 4}).along(0);
  gl::Fft<double> fft(context, x);
  const std::vector<double> ones(x.size(), 1);
  std::vector<std::complex<double>> modes(fft.spectrum().size());
  fft.forward(ones, modes);

  const bool is_right = fft.wavenumbers(1) == std::vector<double>{0, 1, -2, -1} &&
                        modes[0] == 16.0 && fft.describe().starts_with("Fft #1");
  MPI_Finalize();
  return is_right ? EXIT_SUCCESS : EXIT_FAILURE;
}
