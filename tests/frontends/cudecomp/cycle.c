/* Times the cycle X, Y, Z, Y, X of doubles through cudecomp.h, on a GPU if there is one.
 *
 * Usage: cudecomp_cycle [N [ROWS [CYCLES]]], for N^3 cells on ROWS rows of ranks (512, 2 and 20).
 */
#include <cudecomp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "plain_memory.h"

static cudecompHandle_t handle;
static cudecompGridDesc_t grid;
static int rank;

static void require(bool holds) {
  if (!holds) MPI_Abort(MPI_COMM_WORLD, 1);
}

static void ok(cudecompResult_t result) { require(result == CUDECOMP_RESULT_SUCCESS); }

static double* buffer(int64_t elements) {
  void* memory = NULL;
  ok(cudecompMalloc(handle, grid, &memory, elements * sizeof(double)));
  return memory;
}

/* Each owned cell holds its global index. */
static double* numbered(int axis, int n, int64_t* count) {
  cudecompPencilInfo_t pencil;
  ok(cudecompGetPencilInfo(handle, grid, &pencil, axis, NULL, NULL));
  double* values = malloc(pencil.size * sizeof(double) + 1);
  *count = 0;
  for (int64_t z = pencil.lo[2]; z <= pencil.hi[2]; ++z) {
    for (int64_t y = pencil.lo[1]; y <= pencil.hi[1]; ++y) {
      for (int x = pencil.lo[0]; x <= pencil.hi[0]; ++x) values[(*count)++] = x + n * (y + n * z);
    }
  }
  return values;
}

static void verify(const double* field, int axis, int n) {
  int64_t count = 0;
  double* expected = numbered(axis, n, &count);
  double* found = malloc(count * sizeof(double) + 1);
  copy_memory(found, field, count * sizeof(double));
  const bool is_right = memcmp(found, expected, count * sizeof(double)) == 0;
  if (!is_right) fprintf(stderr, "rank %d holds wrong cells of pencil %d\n", rank, axis);
  require(is_right);
  free(found);
  free(expected);
}

/* Verifies each step if `n` is not 0. */
static void cycle(double* a, double* b, double* work, int n) {
  ok(cudecompTransposeXToY(handle, grid, a, b, work, CUDECOMP_DOUBLE, NULL, NULL, NULL, NULL, 0));
  if (n > 0) verify(b, 1, n);
  ok(cudecompTransposeYToZ(handle, grid, b, a, work, CUDECOMP_DOUBLE, NULL, NULL, NULL, NULL, 0));
  if (n > 0) verify(a, 2, n);
  ok(cudecompTransposeZToY(handle, grid, a, b, work, CUDECOMP_DOUBLE, NULL, NULL, NULL, NULL, 0));
  if (n > 0) verify(b, 1, n);
  ok(cudecompTransposeYToX(handle, grid, b, a, work, CUDECOMP_DOUBLE, NULL, NULL, NULL, NULL, 0));
  if (n > 0) verify(a, 0, n);
}

static int compare(const void* a, const void* b) {
  return (*(const double*)a > *(const double*)b) - (*(const double*)a < *(const double*)b);
}

/* The median over five batches, each on its slowest rank. */
static double milliseconds(double* a, double* b, double* work, int n, int cycles) {
  int64_t count = 0;
  double* start = numbered(0, n, &count);
  copy_memory(a, start, count * sizeof(double));
  free(start);
  cycle(a, b, work, n);

  double batches[5];
  for (int batch = 0; batch < 5; ++batch) {
    MPI_Barrier(MPI_COMM_WORLD);
    const double began = MPI_Wtime();
    for (int c = 0; c < cycles; ++c) cycle(a, b, work, 0);
    wait_for_default_stream();
    batches[batch] = 1e3 * (MPI_Wtime() - began) / cycles;
  }
  verify(a, 0, n);
  MPI_Allreduce(MPI_IN_PLACE, batches, 5, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  qsort(batches, 5, sizeof(double), compare);
  return batches[2];
}

int main(int argc, char** argv) {
  int ranks = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const int n = argc > 1 ? atoi(argv[1]) : 512;
  const int rows = argc > 2 ? atoi(argv[2]) : 2;
  const int cycles = argc > 3 ? atoi(argv[3]) : 20;
  if (argc > 4 || n < 1 || rows < 1 || cycles < 1) {
    if (rank == 0) fputs("usage: cudecomp_cycle [N [ROWS [CYCLES]]]\n", stderr);
    MPI_Finalize();
    return 2;
  }
  select_gpu(rank);

  cudecompGridDescConfig_t config;
  ok(cudecompInit(&handle, MPI_COMM_WORLD));
  ok(cudecompGridDescConfigSetDefaults(&config));
  config.gdims[0] = config.gdims[1] = config.gdims[2] = n;
  config.pdims[0] = rows;
  config.pdims[1] = ranks / rows;
  ok(cudecompGridDescCreate(handle, &grid, &config, NULL));
  int64_t work_elements = 0;
  ok(cudecompGetTransposeWorkspaceSize(handle, grid, &work_elements));
  const int64_t pencil = (work_elements + 1) / 2;
  double* work = buffer(work_elements);
  double* a = plain_memory(pencil * sizeof(double));
  double* b = plain_memory(pencil * sizeof(double));
  double* c = buffer(pencil);
  double* d = buffer(pencil);

  const struct {
    const char* name;
    double* a;
    double* b;
    double target; /* For 512^3 on 2x2 ranks that share an H100. */
  } cases[] = {{"plain fields", a, b, 5.0},
               {"plain fields, in place", a, a, 6.5},
               {"fields from cudecompMalloc", c, d, 3.2}};
  const bool has_targets = has_gpu() && n == 512 && ranks == 4 && rows == 2;
  if (rank == 0)
    printf("%d^3 doubles on %dx%d, %s\n", n, rows, ranks / rows, has_gpu() ? "GPU" : "host");
  for (int i = 0; i < 3; ++i) {
    const double time = milliseconds(cases[i].a, cases[i].b, work, n, cycles);
    if (rank == 0) printf("%-28s %9.3f ms", cases[i].name, time);
    if (rank == 0) printf(has_targets ? "  (target on an H100: %.1f)\n" : "\n", cases[i].target);
  }
  ok(cudecompFinalize(handle));
  MPI_Finalize();
  return 0;
}
