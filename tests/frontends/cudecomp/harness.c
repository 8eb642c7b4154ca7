/* Usage: PROGRAM SUITE..., on 6 ranks. */
#include "harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

cudecompHandle_t handle;
int rank;
int ranks;

void fail(const char* file, int line, const char* what) {
  fprintf(stderr, "%s:%d: on rank %d, this does not hold: %s\n", file, line, rank, what);
  MPI_Abort(MPI_COMM_WORLD, 2);
}

bool same(const int32_t a[3], const int32_t b[3]) { return memcmp(a, b, 3 * sizeof *a) == 0; }
void set(int32_t to[3], const int32_t from[3]) { memcpy(to, from, 3 * sizeof *to); }

Config config_for(const int32_t gdims[3], int rows, int columns) {
  Config config;
  OK(cudecompGridDescConfigSetDefaults(&config));
  set(config.gdims, gdims);
  config.pdims[0] = rows;
  config.pdims[1] = columns;
  return config;
}

Options default_options(void) {
  Options options;
  OK(cudecompGridDescAutotuneOptionsSetDefaults(&options));
  return options;
}

cudecompGridDesc_t create(Config config) {
  cudecompGridDesc_t grid = NULL;
  OK(cudecompGridDescCreate(handle, &grid, &config, NULL));
  return grid;
}

Pencil pencil_of(cudecompGridDesc_t grid, int axis, const int32_t* halo, const int32_t* padding) {
  Pencil pencil;
  OK(cudecompGetPencilInfo(handle, grid, &pencil, axis, halo, padding));
  return pencil;
}

size_t size_of(cudecompDataType_t dtype) {
  int64_t bytes = 0;
  OK(cudecompGetDataTypeSize(dtype, &bytes));
  return (size_t)bytes;
}

size_t transpose_work_bytes(cudecompGridDesc_t grid, cudecompDataType_t dtype) {
  int64_t elements = 0;
  OK(cudecompGetTransposeWorkspaceSize(handle, grid, &elements));
  return (size_t)elements * size_of(dtype);
}

char* allocate(cudecompGridDesc_t grid, Kind kind, size_t bytes) {
  void* buffer = NULL;
  OK(cudecompMalloc(handle, grid, &buffer, kind == from_malloc && bytes > 0 ? bytes : 1));
  return kind == from_malloc ? buffer : plain_memory(bytes);
}

int main(int argc, char** argv) {
  static const struct {
    const char* name;
    void (*run)(void);
  } suites[] = {
      {"interface", test_interface}, {"geometry", test_geometry}, {"transposes", test_transposes},
      {"halos", test_halos},         {"work", test_work},         {"tuning", test_tuning},
      {"report", test_report},       {"timeout", test_timeout}};

  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  CHECK(ranks == 6 && argc > 1);
  select_gpu(rank);
  for (int a = 1; a < argc; ++a) {
    size_t s = 0;
    while (strcmp(suites[s].name, argv[a]) != 0) CHECK(++s < sizeof suites / sizeof *suites);
    OK(cudecompInit(&handle, MPI_COMM_WORLD));
    suites[s].run();
    OK(cudecompFinalize(handle));
    if (rank == 0) printf("[       OK ] %s\n", argv[a]);
  }
  MPI_Finalize();
  return 0;
}
