/* Who owns what, against numbers worked out by hand. */
#include <stdlib.h>

#include "harness.h"

static void pencil_info(void) {
  Config config = config_for(LIST(7, 11, 13), 2, 3);
  config.transpose_axis_contiguous[1] = true;
  const cudecompGridDesc_t grid = create(config);
  const int row = rank / 3;
  const int column = rank % 3;
  const int32_t x[] = {0, 4, 7};
  const int32_t z[] = {0, 5, 9, 13};

  const Pencil y = pencil_of(grid, 1, LIST(1, 2, 0), LIST(0, 1, 3));
  CHECK(y.struct_size == 96 && y.magic == 0x50494e46 && y.version == 1);
  CHECK(same(y.order, LIST(1, 2, 0)));
  CHECK(same(y.lo, LIST(0, z[column], x[row])));
  CHECK(same(y.hi, LIST(10, z[column + 1] - 1, x[row + 1] - 1)));
  CHECK(same(y.shape, LIST(16, z[column + 1] - z[column] + 3, x[row + 1] - x[row] + 2)));
  CHECK(same(y.halo_extents, LIST(1, 2, 0)) && same(y.padding, LIST(0, 1, 3)));
  CHECK(y.size == y.shape[0] * y.shape[1] * y.shape[2]);
  CHECK(same(pencil_of(grid, 0, NULL, NULL).lo, LIST(0, 6 * row, z[column])));
  CHECK(same(pencil_of(grid, 2, NULL, NULL).lo, LIST(x[row], 4 * column, 0)));

  /* M is 210, 220 and 208, and the slab of the halo is 2 * 6 * 5 at most. */
  int64_t elements = 0;
  OK(cudecompGetTransposeWorkspaceSize(handle, grid, &elements));
  CHECK(elements == 256 + 220);
  OK(cudecompGetHaloWorkspaceSize(handle, grid, 1, LIST(0, 2, 0), &elements));
  CHECK(elements == 4 * 64);
  OK(cudecompGetHaloWorkspaceSize(handle, grid, 1, LIST(2, 1, 0), &elements));
  CHECK(elements == 4 * 192); /* Only the first column needs more than 4 * 128. */

  for (int a = 0; a < 3; ++a) set(config.transpose_mem_order[a], LIST(2, a % 2, 1 - a % 2));
  CHECK(same(pencil_of(create(config), 1, NULL, NULL).order, LIST(2, 1, 0)));
}

static void surplus_and_empty_pencils(void) {
  Config config = config_for(LIST(10, 9, 5), 2, 3);
  set(config.gdims_dist, LIST(7, 9, 2));
  const cudecompGridDesc_t grid = create(config);
  const int column = rank % 3;
  const Pencil y = pencil_of(grid, 1, LIST(1, 1, 1), NULL);
  CHECK(y.lo[0] == (rank < 3 ? 0 : 4) && y.hi[0] == (rank < 3 ? 3 : 9));
  CHECK(y.lo[2] == column && y.hi[2] == LIST(0, 4, 1)[column]);
  CHECK(column != 2 || y.size == y.shape[0] * 11 * 2);
  CHECK(pencil_of(grid, 0, NULL, NULL).shape[0] == 10);
  CHECK(transpose_work_bytes(grid, CUDECOMP_FLOAT) == 4 * (256 + 252));

  /* The surplus makes the widest owner 6 cells in x and 4 in z. */
  int64_t elements = 0;
  OK(cudecompGetHaloWorkspaceSize(handle, grid, 1, LIST(0, 64, 0), &elements));
  CHECK(elements == 4 * 64 * 6 * 4);

  config.gdims_dist[1] = 0;
  CHECK(pencil_of(create(config), 1, NULL, NULL).shape[0] == 5);
}

static void the_largest_grids(void) {
  const int32_t most = INT32_MAX;
  cudecompGridDesc_t grid = create(config_for(LIST(most, most, most), 2, 3));
  Pencil pencil;
  int64_t elements = 0;
  for (int axis = 0; axis < 3; ++axis) {
    INVALID(cudecompGetPencilInfo(handle, grid, &pencil, axis, NULL, NULL));
  }
  INVALID(cudecompGetTransposeWorkspaceSize(handle, grid, &elements));
  INVALID(cudecompGetHaloWorkspaceSize(handle, grid, 0, LIST(most, most, most), &elements));
  char* memory = allocate(grid, from_malloc, 1024);
  INVALID(cudecompTransposeXToY(handle, grid, memory, memory, memory + 512, CUDECOMP_FLOAT, NULL,
                                NULL, NULL, NULL, 0));
  OK(cudecompGridDescDestroy(handle, grid));

  grid = create(config_for(LIST(most, most, 6), 1, 6));
  pencil = pencil_of(grid, 0, NULL, NULL);
  CHECK(pencil.size == (int64_t)most * most && same(pencil.hi, LIST(most - 1, most - 1, rank)));
  INVALID(cudecompGetPencilInfo(handle, grid, &pencil, 0, LIST(0, 0, 1), NULL));
}

static int shifted(cudecompGridDesc_t grid, int axis, int dim, int by, bool periodic) {
  int32_t found = -2;
  OK(cudecompGetShiftedRank(handle, grid, axis, dim, by, periodic, &found));
  return found;
}

static void rank_orders(void) {
  Config config = config_for(LIST(8, 8, 9), 2, 3);
  cudecompGridDesc_t grid = NULL;
  OK(cudecompGridDescCreate(handle, &grid, &config, NULL));
  CHECK(config.rank_order == CUDECOMP_RANK_ORDER_ROW_MAJOR);
  CHECK(same(config.gdims_dist, LIST(0, 0, 0)) && config.transpose_mem_order[1][1] == -1);
  CHECK(shifted(grid, 0, 1, 1, false) == (rank < 3 ? rank + 3 : -1));
  CHECK(shifted(grid, 1, 2, -1, false) == (rank % 3 > 0 ? rank - 1 : -1));
  CHECK(shifted(grid, 2, 1, -7, true) == rank / 3 * 3 + (rank + 2) % 3);
  CHECK(shifted(grid, 2, 0, INT32_MAX, true) == (rank + 3) % 6);
  CHECK(shifted(grid, 1, 1, 2, true) == rank && shifted(grid, 1, 1, 2, false) == -1);
  CHECK(shifted(grid, 1, 1, 0, false) == rank);

  setenv("CUDECOMP_USE_COL_MAJOR_RANK_ORDER", "True\r", 1);
  CHECK(pencil_of(create(config), 0, NULL, NULL).lo[1] == 4 * (rank / 3));
  grid = create(config_for(LIST(8, 8, 9), 2, 3));
  unsetenv("CUDECOMP_USE_COL_MAJOR_RANK_ORDER");
  OK(cudecompGetGridDescConfig(handle, grid, &config));
  CHECK(config.rank_order == CUDECOMP_RANK_ORDER_COL_MAJOR && config.magic == 0x434f4e46);
  CHECK(same(pencil_of(grid, 0, NULL, NULL).lo, LIST(0, 4 * (rank % 2), 3 * (rank / 2))));
  CHECK(shifted(grid, 0, 2, 1, true) == (rank + 2) % 6);
}

void test_geometry(void) {
  pencil_info();
  surplus_and_empty_pencils();
  the_largest_grids();
  rank_orders();
}
