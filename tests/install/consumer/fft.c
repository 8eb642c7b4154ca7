// Fails unless the installed C library transforms an impulse into a flat spectrum.
#include <stdlib.h>

#include <gridloom/gridloom_fft.h>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  gridloom_context* context;
  gridloom_layout *field, *spectrum;
  gridloom_fft* fft;
  gridloom_layout_info x = {.size = sizeof x}, k = {.size = sizeof k};
  if (gridloom_context_create(MPI_COMM_WORLD, NULL, &context) ||
      gridloom_layout_across(context, 2, (const int64_t[]){12, 9}, 1, NULL, &field) ||
      gridloom_fft_create(context, field, GRIDLOOM_FLOAT64, GRIDLOOM_COMPLEX128, NULL, &fft) ||
      gridloom_fft_spectrum(fft, &spectrum) || gridloom_layout_get_info(field, &x) ||
      gridloom_layout_get_info(spectrum, &k)) {
    return 1;
  }

  double* u = calloc(x.count, sizeof(double));
  double* modes = calloc(2 * k.count, sizeof(double));
  u[0] = x.lo[1] == 0;
  int wrong = gridloom_fft_forward(fft, u, x.count, modes, k.count, NULL);
  for (int64_t i = 0; i < k.count; ++i) wrong |= modes[2 * i] < 0.999 || modes[2 * i] > 1.001;
  MPI_Finalize();
  return wrong;
}
