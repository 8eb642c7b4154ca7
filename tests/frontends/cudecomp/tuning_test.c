/* Tuning, with so few candidates that the outcome does not depend on any timing. */
#include <stdlib.h>

#include "harness.h"

static Options brief(void) {
  Options options = default_options();
  options.n_warmup_trials = 0;
  options.n_trials = 1;
  return options;
}

static cudecompResult_t try_with(Config config, Options options) {
  cudecompGridDesc_t grid = NULL;
  return cudecompGridDescCreate(handle, &grid, &config, &options);
}

/* The choice is written back, is the same on all ranks, and works. */
static Config tuned(Config config, Options options) {
  cudecompGridDesc_t grid = NULL;
  OK(cudecompGridDescCreate(handle, &grid, &config, &options));
  Config kept;
  OK(cudecompGetGridDescConfig(handle, grid, &kept));
  int32_t first[] = {kept.pdims[0], kept.transpose_comm_backend, kept.halo_comm_backend};
  MPI_Bcast(first, 3, MPI_INT32_T, 0, MPI_COMM_WORLD);
  CHECK(
      same(first, LIST(config.pdims[0], config.transpose_comm_backend, config.halo_comm_backend)));
  CHECK(config.pdims[0] * config.pdims[1] == ranks);
  char* memory = allocate(grid, from_malloc, 1 << 16);
  check_transpose(grid,
                  &(Move){.dtype = -2, .input = memory, .output = memory, .work = memory + 32768});
  OK(cudecompGridDescDestroy(handle, grid));
  return config;
}

static void grids(void) {
  CHECK(tuned(config_for(LIST(2, 12, 3), 0, 0), brief()).pdims[0] == 2); /* None may be empty. */
  CHECK(try_with(config_for(LIST(2, 2, 2), 0, 0), brief()) == CUDECOMP_RESULT_NOT_SUPPORTED);

  CHECK(try_with(config_for(LIST(INT32_MAX, INT32_MAX, INT32_MAX), 0, 0), brief()) ==
        CUDECOMP_RESULT_SUCCESS);

  Options even = brief();
  even.allow_uneven_decompositions = false;
  Config config = config_for(LIST(11, 12, 11), 0, 0);
  CHECK(try_with(config, even) == CUDECOMP_RESULT_NOT_SUPPORTED);
  set(config.gdims_dist, LIST(9, 12, 10));
  CHECK(tuned(config, even).pdims[0] == 3);

  config = config_for(LIST(12, 12, 12), 0, 0);
  setenv("CUDECOMP_AUTOTUNE_P_ROW_RANGE", "\"02, 6\"\r", 1);
  setenv("CUDECOMP_AUTOTUNE_P_COL_RANGE", "2,3", 1);
  Options awkward = brief();
  awkward.skip_threshold = 0.5;
  awkward.transpose_op_weights[1] = 0;
  awkward.transpose_use_inplace_buffers[0] = true;
  set(awkward.transpose_input_halo_extents[0], LIST(1, 1, 1));
  set(awkward.transpose_output_padding[3], LIST(rank, 0, 1));
  const int rows = tuned(config, awkward).pdims[0];
  CHECK(rows == 2 || rows == 3);
  setenv("CUDECOMP_AUTOTUNE_P_COL_RANGE", "3", 1);
  INVALID(try_with(config, brief()));
  unsetenv("CUDECOMP_AUTOTUNE_P_ROW_RANGE");
  unsetenv("CUDECOMP_AUTOTUNE_P_COL_RANGE");
}

static void backends(void) {
  Config config = config_for(LIST(12, 12, 12), 6, 1);
  config.transpose_comm_backend = 0;
  config.halo_comm_backend = 0;
  Options options = brief();
  options.autotune_transpose_backend = true;
  INVALID(try_with(config, options));
  options.autotune_halo_backend = true;
  options.disable_mpi_backends = true;
  set(options.halo_extents, LIST(0, 1, 2));
  Config found = tuned(config, options);
  CHECK(found.pdims[0] == 6 && found.transpose_comm_backend >= 4 && found.halo_comm_backend >= 3);

  setenv("CUDECOMP_AUTOTUNE_TRANSPOSE_BACKENDS", "mpi_a2a , NCCL_PL,", 1);
  setenv("CUDECOMP_AUTOTUNE_HALO_BACKENDS", "^NCCL,NVSHMEM", 1);
  options.grid_mode = CUDECOMP_AUTOTUNE_GRID_HALO;
  config.pdims[0] = config.pdims[1] = 0;
  found = tuned(config, options);
  CHECK(found.transpose_comm_backend == CUDECOMP_TRANSPOSE_COMM_NCCL_PL);
  CHECK(found.halo_comm_backend == CUDECOMP_HALO_COMM_NVSHMEM_BLOCKING);
  options.disable_nvshmem_backends = true;
  INVALID(try_with(config, options));
  setenv("CUDECOMP_AUTOTUNE_HALO_BACKENDS", "NCCL,GLOO", 1);
  INVALID(try_with(config, options));
  unsetenv("CUDECOMP_AUTOTUNE_TRANSPOSE_BACKENDS");
  unsetenv("CUDECOMP_AUTOTUNE_HALO_BACKENDS");

  /* What is not being tuned stays, whatever is disabled. */
  options.autotune_halo_backend = options.autotune_transpose_backend = false;
  found = tuned(config_for(LIST(12, 12, 12), 2, 3), options);
  CHECK(found.pdims[0] == 2 && found.transpose_comm_backend == 1 && found.halo_comm_backend == 1);
}

#define REFUSED(change)                                          \
  do {                                                           \
    Options options = brief();                                   \
    change;                                                      \
    INVALID(try_with(config_for(LIST(8, 8, 8), 0, 0), options)); \
  } while (0)

void test_tuning(void) {
  grids();
  backends();
  REFUSED(options.n_trials = 0);
  REFUSED(options.dtype = 1);
  REFUSED(options.grid_mode = 2);
  REFUSED(options.halo_axis = 3);
  REFUSED(options.transpose_op_weights[2] = -1);
  REFUSED(options.transpose_input_padding[1][0] = rank == 5 ? -1 : 0);
}
