// FFTs against sums that are written out from their definitions.
#include <complex.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <gridloom/gridloom_fft.h>

#include "harness.h"

static int is_complex(int type) { return type >= GRIDLOOM_COMPLEX64; }
static int is_single(int type) { return type == GRIDLOOM_FLOAT32 || type == GRIDLOOM_COMPLEX64; }

static void put(void* data, int type, int64_t at, double complex value) {
  if (type == GRIDLOOM_FLOAT32) ((float*)data)[at] = (float)creal(value);
  if (type == GRIDLOOM_FLOAT64) ((double*)data)[at] = creal(value);
  if (type == GRIDLOOM_COMPLEX64) ((float complex*)data)[at] = (float complex)value;
  if (type == GRIDLOOM_COMPLEX128) ((double complex*)data)[at] = value;
}

static double complex get(const void* data, int type, int64_t at) {
  if (type == GRIDLOOM_FLOAT32) return ((const float*)data)[at];
  if (type == GRIDLOOM_FLOAT64) return ((const double*)data)[at];
  if (type == GRIDLOOM_COMPLEX64) return ((const float complex*)data)[at];
  return ((const double complex*)data)[at];
}

static double complex sample(const int64_t cell[3], int type) {
  const double noise = value_at(cell, 0);
  return sin(noise * (1 + cell[0])) + (is_complex(type) ? I * cos(noise * (1 + cell[1])) : 0);
}

static double complex mode_at(const int64_t k[3], int type, const gridloom_fft_options* options) {
  double complex weights[3][13];
  for (int a = 0; a < 3; ++a) {
    const double step = acos(-1) * k[a] / extents[a];
    for (int j = 0; j < extents[a]; ++j) {
      if (options->skip[a]) {
        weights[a][j] = j == k[a];
      } else if (options->bases[a] == GRIDLOOM_BASIS_DCT2) {
        weights[a][j] = 2 * cos(step * (j + 0.5));
      } else {
        weights[a][j] = cexp(-2 * I * step * j);
      }
      if (options->scaling != GRIDLOOM_SCALING_ORTHONORMAL || options->skip[a]) continue;
      const int is_cosine = options->bases[a] == GRIDLOOM_BASIS_DCT2;
      weights[a][j] /= sqrt((double)extents[a] * (!is_cosine ? 1 : k[a] == 0 ? 4 : 2));
    }
  }
  double complex sum = 0;
  for (int at = 0; at < 7 * 11 * 13; ++at) {
    const int64_t g[] = {at % 7, at / 7 % 11, at / (7 * 11)};
    sum += sample(g, type) * weights[0][g[0]] * weights[1][g[1]] * weights[2][g[2]];
  }
  return options->scaling == GRIDLOOM_SCALING_FORWARD ? sum / (7 * 11 * 13) : sum;
}

/// Returns what the spectrum's layout was.
static gridloom_layout_info transform(int type, int mode_type, gridloom_fft_options options,
                                      int real_axis) {
  options.size = sizeof options;
  options.reproducible = 1;
  gridloom_layout *x = along(0, NULL), *spectrum;
  gridloom_fft* fft;
  OK(gridloom_fft_create(context, x, type, mode_type, &options, &fft));
  OK(gridloom_fft_spectrum(fft, &spectrum));
  const gridloom_layout_info in = info_of(x), out = info_of(spectrum);
  gridloom_fft_info info = {.size = sizeof info};
  OK(gridloom_fft_get_info(fft, &info));
  EXPECT(info.real_axis == real_axis && strlen(info.description) > 0);

  void* fields[] = {calloc(in.count, 16), calloc(in.count, 16)};
  void* modes[] = {calloc(out.count + 1, 16), calloc(out.count + 1, 16)};
  int64_t cell[3];
  for (int64_t at = 0; cell_at(&in, at, cell); ++at) put(fields[0], type, at, sample(cell, type));
  OK(gridloom_fft_forward(fft, fields[0], in.count, modes[0], out.count, NULL));
  OK(gridloom_fft_backward(fft, modes[0], out.count, fields[1], in.count, NULL));
  OK(gridloom_fft_forward_fields(fft, 2, (const void* const*)fields, in.count, modes, out.count,
                                 NULL));
  memset(fields[0], 0, in.count * 16);
  OK(gridloom_fft_backward_fields(fft, 2, (const void* const*)modes, out.count, fields, in.count,
                                  NULL));

  const double tolerance = is_single(type) ? 1e-3 : 1e-10;
  for (int f = 0; f < 2; ++f) {
    for (int64_t at = 0; at < out.count; ++at) {
      if (!cell_at(&out, at, cell) || !owns(&out, cell)) continue;
      EXPECT(cabs(get(modes[f], mode_type, at) - mode_at(cell, type, &options)) < tolerance);
    }
    for (int64_t at = 0; cell_at(&in, at, cell); ++at) {
      EXPECT(cabs(get(fields[f], type, at) - sample(cell, type)) < tolerance);
    }
    free(fields[f]);
    free(modes[f]);
  }
  gridloom_fft_destroy(fft);
  gridloom_layout_destroy(spectrum);
  gridloom_layout_destroy(x);
  return out;
}

static void transforms_match_their_definitions(void) {
  enum { F32 = GRIDLOOM_FLOAT32, F64, C64, C128, DCT2 = GRIDLOOM_BASIS_DCT2 };
  typedef gridloom_fft_options Options;
  EXPECT(transform(F64, C128, (Options){.size = 0}, 0).extents[0] == 4);
  EXPECT(transform(F32, C64, (Options){.has_real_axis = 1, .real_axis = 2}, 2).extents[2] == 7);
  transform(C128, C128, (Options){.scaling = GRIDLOOM_SCALING_FORWARD}, -1);
  transform(F64, F64, (Options){.skip = {0, 1, 0}, .bases = {DCT2, 0, DCT2}}, -1);
  transform(F64, C128, (Options){.bases = {0, DCT2}, .scaling = GRIDLOOM_SCALING_ORTHONORMAL}, 0);

  const gridloom_layout_options storage = {
      .size = sizeof storage, .order = {1, 0, 2}, .halo = {0, 1, 0}};
  const gridloom_layout_info y =
      transform(C64, C64, (Options){.storage = &storage, .has_whole_axis = 1, .whole_axis = 1}, -1);
  EXPECT(y.hi[1] - y.lo[1] == 11 && y.order[0] == 1 && y.halo[1] == 1);
  const gridloom_layout_info x = transform(C128, C128, (Options){.untransposed = 1}, -1);
  EXPECT(x.hi[0] - x.lo[0] == 7);
}

/// Field `f` is `f + 1` times the sample. Three fields make a full round and a short one.
static void started_transforms(void) {
  enum { CELLS = 7 * 11 * 13, TYPE = GRIDLOOM_COMPLEX128 };
  static double complex u[3][CELLS], u_hat[3][CELLS];
  void* fields[] = {u[0], u[1], u[2]};
  void* modes[] = {u_hat[0], u_hat[1], u_hat[2]};
  gridloom_layout *x = along(0, NULL), *z = along(2, NULL);
  const gridloom_layout_info in = info_of(x), out = info_of(z);
  gridloom_fft_options options = {
      .size = sizeof options, .spectrum = z, .reproducible = 1, .fields = 17};
  gridloom_fft* fft;
  REFUSED(gridloom_fft_create(context, x, TYPE, TYPE, &options, &fft), "fields = 17");
  options.fields = 2;
  OK(gridloom_fft_create(context, x, TYPE, TYPE, &options, &fft));

  int64_t cell[3];
  for (int count = 1; count <= 3; count += 2) {
    for (int f = 0; f < count; ++f) {
      for (int64_t at = 0; cell_at(&in, at, cell); ++at) u[f][at] = (f + 1) * sample(cell, TYPE);
    }
    memset(u_hat, 0, sizeof u_hat);
    OK(count == 1 ? gridloom_fft_start_forward(fft, u[0], CELLS, u_hat[0], CELLS, NULL)
                  : gridloom_fft_start_forward_fields(fft, count, (const void* const*)fields, CELLS,
                                                      modes, CELLS, NULL));
    OK(gridloom_fft_finish(fft));
    memset(u, 0, sizeof u);
    OK(count == 1 ? gridloom_fft_start_backward(fft, u_hat[0], CELLS, u[0], CELLS, NULL)
                  : gridloom_fft_start_backward_fields(fft, count, (const void* const*)modes, CELLS,
                                                       fields, CELLS, NULL));
    OK(gridloom_fft_finish_in(fft, NULL));
    for (int f = 0; f < count; ++f) {
      for (int64_t at = 0; at < out.count && cell_at(&out, at, cell); ++at) {
        EXPECT(cabs(u_hat[f][at] - (f + 1) * mode_at(cell, TYPE, &options)) < 1e-10);
      }
      for (int64_t at = 0; cell_at(&in, at, cell); ++at) {
        EXPECT(cabs(u[f][at] - (f + 1) * sample(cell, TYPE)) < 1e-10);
      }
    }
  }

  // The plan remembers the reason for a refusal.
  REFUSED(gridloom_fft_start_backward(fft, u_hat[0], -1, u[0], CELLS, NULL),
          "count of modes is -1");
  REFUSED(gridloom_fft_forward(fft, u[0], CELLS, u_hat[0], CELLS, NULL), "count of modes is -1");
  gridloom_fft_destroy(fft);
  gridloom_layout_destroy(x);
  gridloom_layout_destroy(z);
}

static void wavenumbers_and_errors(void) {
  gridloom_layout *x = along(0, NULL), *z = along(2, NULL);
  const int type = GRIDLOOM_COMPLEX128;
  gridloom_fft_options options = {.size = sizeof options, .spectrum = z, .reproducible = 1};
  gridloom_fft* fft;
  REFUSED(gridloom_fft_create(context, x, rank == 2 ? GRIDLOOM_INT32 : type, type, NULL, &fft),
          "rank 2: field_type");
  REFUSED(gridloom_fft_create(context, x, GRIDLOOM_FLOAT32, type, NULL, &fft), "mode_type");
  options.bases[1] = rank == 2 ? 9 : 0;
  REFUSED(gridloom_fft_create(context, x, type, type, &options, &fft), "rank 2: bases = 9");
  options.bases[1] = 0;
  OK(gridloom_fft_create(context, x, type, type, &options, &fft));

  double k[13];
  REFUSED(gridloom_fft_get_wavenumbers(fft, 2, k, 12), "count = 12");
  OK(gridloom_fft_get_wavenumbers(fft, 2, k, 13));
  for (int j = 0; j < 13; ++j) EXPECT(k[j] == (j <= 6 ? j : j - 13));

  static double complex field[7 * 11 * 13], modes[7 * 11 * 13];
  REFUSED(gridloom_fft_forward(NULL, field, 1, modes, 1, NULL), "fft is null");
  FAILS(gridloom_fft_forward(fft, field, rank == 2 ? -1 : 7 * 11 * 13, modes, 7 * 11 * 13, NULL),
        rank == 2 ? GRIDLOOM_INVALID_ARGUMENT : GRIDLOOM_PEER_FAILED, "rank 2");
  gridloom_fft_destroy(fft);
  REFUSED(gridloom_fft_get_wavenumbers(fft, 2, k, 13), "fft has been destroyed");
  gridloom_layout_destroy(x);
  gridloom_layout_destroy(z);
}

static void tuning_keeps_what_is_fixed(void) {
  gridloom_tuner* tuner;
  OK(gridloom_tuner_create(3, extents, &tuner));
  const gridloom_fft_options options = {
      .size = sizeof options, .reproducible = 1, .strategy = GRIDLOOM_STRATEGY_STAGED};
  OK(gridloom_tuner_add_fft(tuner, 0, NULL, GRIDLOOM_FLOAT32, GRIDLOOM_COMPLEX64, &options, NULL));
  const gridloom_tune_options search = {.size = sizeof search, .trials = 1};
  gridloom_context_options settings = {.size = sizeof settings};
  gridloom_pencil_options grid = {.size = sizeof grid, .ranks = {3, 2}};
  gridloom_tuning tuning = {.size = sizeof tuning};
  OK(gridloom_tuner_run(tuner, MPI_COMM_WORLD, &search, &settings, &grid, &tuning));
  EXPECT(grid.ranks[0] == 3 && grid.ranks[1] == 2 && settings.sync != 0 && tuning.seconds > 0);
  gridloom_tuner_destroy(tuner);
}

int main(int argc, char** argv) {
  begin_tests(argc, argv);
  transforms_match_their_definitions();
  started_transforms();
  wavenumbers_and_errors();
  tuning_keeps_what_is_fixed();
  return end_tests();
}
