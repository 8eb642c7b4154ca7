// An FFT of arrays in the context's memory. The field is linear in each index, so its modes are 0
// but on the axes, where they are geometric sums.
#include <complex.h>
#include <math.h>
#include <stdlib.h>

#include <gridloom/gridloom_fft.h>

#include "harness.h"

static double complex mode_of_ramp(const int64_t k[3]) {
  const int64_t middle[] = {3, 5, 6};
  const double slopes[] = {1, 100, 10000};
  const int off_axis = (k[0] != 0) + (k[1] != 0) + (k[2] != 0);
  if (off_axis != 1) return off_axis == 0 ? value_at(middle, 1) : 0;
  const int a = k[0] != 0 ? 0 : k[1] != 0 ? 1 : 2;
  return slopes[a] / (cexp(-2 * I * acos(-1) * k[a] / extents[a]) - 1);
}

void test_spectrum(void) {
  const gridloom_layout_options ghosts = {.size = sizeof ghosts, .halo = {1, 0, 2}};
  const gridloom_fft_options options = {.size = sizeof options,
                                        .scaling = GRIDLOOM_SCALING_FORWARD};
  gridloom_layout *x = along(0, &ghosts), *spectrum;
  gridloom_fft* fft;
  OK(gridloom_fft_create(context, x, GRIDLOOM_FLOAT64, GRIDLOOM_COMPLEX128, &options, &fft));
  OK(gridloom_fft_spectrum(fft, &spectrum));
  const int64_t count = info_of(spectrum).count;
  Field u = make_field(x, 0, 1), v = make_field(x, 0, 0),
        u_hat = make_field(spectrum, 2 * count, 0);
  OK(gridloom_fft_forward(fft, u.data, u.count, u_hat.data, count, NULL));
  OK(gridloom_fft_backward(fft, u_hat.data, count, v.data, v.count, NULL));

  download(&u_hat);
  download(&v);
  int64_t cell[3];
  for (int64_t at = 0; cell_at(&u_hat.info, at, cell); ++at) {
    EXPECT(cabs(u_hat.host[2 * at] + I * u_hat.host[2 * at + 1] - mode_of_ramp(cell)) < 1e-8);
  }
  for (int64_t at = 0; at < v.count; ++at) EXPECT(fabs(v.host[at] - u.host[at]) < 1e-8);
  check_field(&u, 1);
  free_field(&v);
  free_field(&u_hat);
  gridloom_fft_destroy(fft);
  gridloom_layout_destroy(spectrum);
  gridloom_layout_destroy(x);
}
