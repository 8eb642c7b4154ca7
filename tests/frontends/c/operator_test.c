// Truncated spectra and convolutions of waves, on which each multiplier is a known number.
#include <complex.h>
#include <math.h>

#include <gridloom/gridloom_fft.h>

#include "harness.h"

static const double turn = 6.283185307179586;

static double phase(const int64_t c[3]) { return turn * (c[0] / 7. + 2 * c[1] / 11. - c[2] / 13.); }
static double long_wave(const int64_t c[3]) { return cos(phase(c)); }
static double two_waves(const int64_t c[3]) { return long_wave(c) + cos(turn * 4 * c[1] / 11); }
/// Along axis 1, which is 3 long.
static double slope(const int64_t c[3]) { return -turn * 2 / 3 * sin(phase(c)); }
static double potential(const int64_t c[3]) { return long_wave(c) / (1 + 4 + 1); }
static double tripled(const int64_t c[3]) { return 3 * long_wave(c); }

static gridloom_fft* plan_fft(const gridloom_layout* x, gridloom_fft_options options) {
  options.size = sizeof options;
  gridloom_fft* fft;
  OK(gridloom_fft_create(context, x, GRIDLOOM_FLOAT64, GRIDLOOM_COMPLEX128, &options, &fft));
  return fft;
}

/// Its divisor is `sign` times the square of the wave vector, over the first `axes` axes.
static gridloom_multiplier* over_squares(const gridloom_fft* fft, int axes, double sign) {
  gridloom_layout* spectrum;
  OK(gridloom_fft_spectrum(fft, &spectrum));
  const gridloom_layout_info modes = info_of(spectrum);
  gridloom_layout_destroy(spectrum);
  gridloom_multiplier* multiplier;
  OK(gridloom_multiplier_create(&multiplier));
  for (int a = 0; a < axes; ++a) {
    double k[13];
    const int64_t count = modes.hi[a] - modes.lo[a];
    OK(gridloom_fft_get_wavenumbers(fft, a, k, 13));
    for (int i = 0; i < count; ++i) k[i] *= sign * k[i];
    OK(gridloom_multiplier_set_divisor_terms(multiplier, a, GRIDLOOM_FLOAT64, k, count));
  }
  return multiplier;
}

static void modes_are_those_of_the_coarser_grid(const gridloom_fft* fft,
                                                const gridloom_layout_info* modes) {
  EXPECT(modes->extents[0] == 4 && modes->extents[1] == 5 && modes->extents[2] == 13);
  gridloom_wavenumber_options units = {.size = sizeof units, .length = 2, .zero_nyquist = 1};
  double k[4], weights[4];
  OK(gridloom_fft_get_wavenumbers_with(fft, 0, &units, k, 4));
  OK(gridloom_fft_get_weights(fft, 0, weights, 4));
  for (int64_t i = modes->lo[0]; i < modes->hi[0]; ++i) {
    EXPECT(fabs(k[i - modes->lo[0]] - (i == 3 ? 0 : turn * i / 2)) < 1e-12);
    EXPECT(weights[i - modes->lo[0]] == (i == 0 || i == 3 ? 1 : 2));
  }
  units.length = -1;
  REFUSED(gridloom_fft_get_wavenumbers_with(fft, 0, &units, k, 4), "length = -1");
  REFUSED(gridloom_fft_get_weights(fft, 0, weights, -1), "count = -1");
}

static void multipliers_act_on_the_kept_modes(const gridloom_layout* x) {
  gridloom_fft* fft = plan_fft(x, (gridloom_fft_options){.modes = {6, 5, 0}});
  gridloom_layout* spectrum;
  OK(gridloom_fft_spectrum(fft, &spectrum));
  Field kernel = make_field(spectrum, 0, 0);
  modes_are_those_of_the_coarser_grid(fft, &kernel.info);

  gridloom_multiplier* both[] = {NULL, over_squares(fft, 3, 1)};
  const double complex ik[] = {0, I * turn / 3, 2 * I * turn / 3, -2 * I * turn / 3, -I * turn / 3};
  OK(gridloom_multiplier_create(&both[0]));
  OK(gridloom_multiplier_set_factors(both[0], 1, GRIDLOOM_COMPLEX128, ik, 5));
  Field u = field_from(x, two_waves), v = make_field(x, 0, 0), w = make_field(x, 0, 0);
  OK(gridloom_fft_plan_convolve(fft, 2, both));
  OK(gridloom_fft_convolve_several(fft, u.data, u.count, 2, both, (void*[]){v.data, w.data},
                                   v.count, NULL));
  check_formula(&v, slope);
  check_formula(&w, potential);

  int64_t mode[3];
  for (int64_t at = 0; cell_at(&kernel.info, at, mode); ++at) kernel.host[at] = 2 + mode[0];
  upload(&kernel);
  v = make_field(x, 0, 0);
  OK(gridloom_fft_convolve_array(fft, u.data, u.count, GRIDLOOM_FLOAT64, kernel.data, kernel.count,
                                 v.data, v.count, NULL));
  check_formula(&v, tripled);
  OK(gridloom_multiplier_set_factors(both[0], 1, GRIDLOOM_FLOAT32, (float[]){1, 1, 1, 1, 1}, 5));
  OK(gridloom_multiplier_set_values(both[0], GRIDLOOM_FLOAT64, kernel.data, kernel.count));
  OK(gridloom_fft_convolve(fft, u.data, u.count, both[0], u.data, u.count, NULL));
  check_formula(&u, tripled);

  free_field(&kernel);
  gridloom_multiplier_destroy(both[0]);
  gridloom_multiplier_destroy(both[1]);
  gridloom_layout_destroy(spectrum);
  gridloom_fft_destroy(fft);
}

static double below_at(int64_t k) { return 1 + 0.1 * k; }
static double above_at(int64_t k) { return 2 - 0.1 * k; }
static double profile(int64_t k) { return k < 0 || k > 12 ? 0 : k * k + 1; }
static double plane_wave(const int64_t c[3]) { return long_wave((int64_t[]){c[0], c[1], 0}); }
static double solution(const int64_t c[3]) { return plane_wave(c) * profile(c[2]); }
static double source(const int64_t c[3]) {
  const int64_t k = c[2];
  return plane_wave(c) *
         (below_at(k) * profile(k - 1) - (4 + 1 + 4) * profile(k) + above_at(k) * profile(k + 1));
}

static void a_matrix_is_solved_along_a_skipped_axis(const gridloom_layout* x) {
  gridloom_fft* fft = plan_fft(x, (gridloom_fft_options){.skip = {0, 0, 1}});
  gridloom_multiplier* solver = over_squares(fft, 2, -1);
  double below[13], centre[13], above[13];
  for (int k = 0; k < 13; ++k) {
    below[k] = below_at(k);
    centre[k] = -4;
    above[k] = above_at(k);
  }
  REFUSED(gridloom_multiplier_set_tridiagonal(solver, 2, GRIDLOOM_FLOAT64, below, NULL, above, 13),
          "centre is null");
  OK(gridloom_multiplier_set_tridiagonal(solver, 2, GRIDLOOM_FLOAT64, below, centre, above, 13));
  Field u = field_from(x, source);
  OK(gridloom_fft_convolve(fft, u.data, u.count, solver, u.data, u.count, NULL));
  check_formula(&u, solution);
  gridloom_multiplier_destroy(solver);
  gridloom_fft_destroy(fft);
}

static void mistakes_are_refused(const gridloom_layout* x) {
  gridloom_fft* fft = plan_fft(x, (gridloom_fft_options){0});
  gridloom_multiplier* multiplier = over_squares(fft, 0, 1);
  const double many[20] = {0};
  REFUSED(gridloom_multiplier_set_factors(multiplier, 5, GRIDLOOM_FLOAT64, many, 1), "axis = 5");
  REFUSED(gridloom_multiplier_set_factors(multiplier, 0, GRIDLOOM_INT64, many, 1), "type = 5");
  REFUSED(gridloom_multiplier_set_values(multiplier, GRIDLOOM_FLOAT64, many, -1), "is -1");

  Field u = make_field(x, 0, 1);
  REFUSED(gridloom_fft_convolve(fft, u.data, u.count, rank == 2 ? NULL : multiplier, u.data,
                                u.count, NULL),
          "multiplier is null");
  OK(gridloom_multiplier_set_factors(multiplier, 1, GRIDLOOM_FLOAT64, many, 20));
  REFUSED(gridloom_fft_convolve(fft, u.data, u.count, multiplier, u.data, u.count, NULL),
          "factors has 20 numbers");
  check_field(&u, 1);
  gridloom_multiplier_destroy(multiplier);
  gridloom_fft_destroy(fft);
}

void test_operators(void) {
  const gridloom_layout_options ghosts = {.size = sizeof ghosts, .halo = {1, 0, 2}};
  gridloom_layout* x = along(0, &ghosts);
  multipliers_act_on_the_kept_modes(x);
  a_matrix_is_solved_along_a_skipped_axis(x);
  mistakes_are_refused(x);
  gridloom_layout_destroy(x);
}
