// Fails unless the installed drop-in for cuDecomp transposes correctly, on 4 ranks.
#include <stdlib.h>

#include <cudecomp.h>

// With the default order, axis 0 is the fastest in every pencil.
static double value_at(const cudecompPencilInfo_t* pencil, int64_t at) {
  const int64_t i = at % pencil->shape[0], rest = at / pencil->shape[0];
  const int64_t j = rest % pencil->shape[1], k = rest / pencil->shape[1];
  return (double)(pencil->lo[0] + i + 100 * (pencil->lo[1] + j) + 10000 * (pencil->lo[2] + k));
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  cudecompGridDescConfig_t config;
  cudecompGridDescConfigSetDefaults(&config);
  for (int a = 0; a < 3; ++a) config.gdims[a] = 11 + a;
  config.pdims[0] = config.pdims[1] = 2;

  cudecompHandle_t handle;
  cudecompGridDesc_t grid;
  cudecompPencilInfo_t x, y;
  int64_t work_size;
  if (cudecompInit(&handle, MPI_COMM_WORLD) ||
      cudecompGridDescCreate(handle, &grid, &config, NULL) ||
      cudecompGetPencilInfo(handle, grid, &x, 0, NULL, NULL) ||
      cudecompGetPencilInfo(handle, grid, &y, 1, NULL, NULL) ||
      cudecompGetTransposeWorkspaceSize(handle, grid, &work_size)) {
    return 1;
  }

  double *u = calloc(x.size, sizeof *u), *v = calloc(y.size, sizeof *v);
  double* work = calloc(work_size, sizeof *work);
  for (int64_t at = 0; at < x.size; ++at) u[at] = value_at(&x, at);
  int wrong =
      cudecompTransposeXToY(handle, grid, u, v, work, CUDECOMP_DOUBLE, NULL, NULL, NULL, NULL, 0);
  for (int64_t at = 0; at < y.size; ++at) wrong |= v[at] != value_at(&y, at);
  MPI_Finalize();
  return wrong;
}
