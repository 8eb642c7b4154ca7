#include <stdio.h>

#include "harness.h"

static int is_same_everywhere(int value) {
  int bounds[] = {value, -value};
  MPI_Allreduce(MPI_IN_PLACE, bounds, 2, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  return bounds[0] == -bounds[1];
}

void test_tuning(void) {
  const gridloom_layout_options ghosted = {.size = sizeof ghosted, .halo = {1, 1, 1}};
  const gridloom_work_options often = {.size = sizeof often, .weight = 3, .own_memory = 1};
  gridloom_tuner* tuner;
  OK(gridloom_tuner_create(3, extents, &tuner));
  OK(gridloom_tuner_add_transpose(tuner, 0, &ghosted, 1, NULL, 8, NULL));
  OK(gridloom_tuner_add_halo(tuner, 0, &ghosted, 8, NULL, &often));

  gridloom_context_info here = {.size = sizeof here};
  OK(gridloom_context_get_info(context, &here));
  const gridloom_tune_options search = {
      .size = sizeof search, .file = "tuning.json", .warmups = GRIDLOOM_ZERO, .trials = 1};
  if (rank == 0) remove(search.file);

  for (int run = 0; run < 2; ++run) {
    gridloom_context_options settings = {.size = sizeof settings,
                                         .memory = here.memory,
                                         .transport = GRIDLOOM_TRANSPORT_MPI,
                                         .sync = GRIDLOOM_SYNC_BARRIER,
                                         .chunk_bytes = 4096};
    gridloom_pencil_options grid = {.size = sizeof grid};
    gridloom_tuning tuning = {.size = sizeof tuning};
    REFUSED(gridloom_tuner_run(tuner, MPI_COMM_WORLD, &search, &settings, rank == 2 ? NULL : &grid,
                               &tuning),
            "rank 2: pencils is null");
    OK(gridloom_tuner_run(tuner, MPI_COMM_WORLD, &search, &settings, &grid, &tuning));
    EXPECT(grid.ranks[0] * grid.ranks[1] == RANKS && is_same_everywhere(grid.ranks[0]));
    EXPECT(tuning.seconds > 0 && tuning.candidates > 1 && tuning.from_file == run);

    gridloom_context* tuned;
    OK(gridloom_context_create(MPI_COMM_WORLD, &settings, &tuned));
    gridloom_context_info info = {.size = sizeof info};
    OK(gridloom_context_get_info(tuned, &info));
    EXPECT(info.transport == GRIDLOOM_TRANSPORT_MPI && info.sync == GRIDLOOM_SYNC_BARRIER);
    gridloom_context_destroy(tuned);
  }
  gridloom_tuner_destroy(tuner);
}
