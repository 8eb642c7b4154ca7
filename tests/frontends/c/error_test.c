#include <string.h>

#include "harness.h"

/// `bad` on rank 2, and `good` on the others.
#define ONLY_2(bad, good) (rank == 2 ? (bad) : (good))

static void null_handles_are_refused(void) {
  gridloom_layout* layout = (gridloom_layout*)&layout;
  gridloom_plan* plan;
  gridloom_context_info facts = {.size = sizeof facts};
  double datum;
  REFUSED(gridloom_context_get_info(NULL, &facts), "gridloom_context_get_info on world rank");
  REFUSED(gridloom_context_get_info(context, NULL), "info is null");
  REFUSED(gridloom_context_progress(NULL), "context is null");
  REFUSED(gridloom_context_synchronize(NULL, NULL), "context is null");
  REFUSED(gridloom_context_close(NULL), "context is null");
  REFUSED(gridloom_pencils_get_ranks(pencils, NULL), "ranks is null");
  REFUSED(gridloom_layout_along(NULL, 0, NULL, &layout), "pencils is null");
  EXPECT(layout == NULL);
  REFUSED(gridloom_layout_along(pencils, 0, NULL, NULL), "layout is null");
  REFUSED(gridloom_layout_along(pencils, 3, NULL, &layout), "axis = 3");
  REFUSED(gridloom_layout_like(NULL, NULL, &layout), "other is null");
  REFUSED(gridloom_layout_get_info(NULL, NULL), "layout is null");
  REFUSED(gridloom_layout_get_box(NULL, 0, NULL, NULL), "layout is null");
  REFUSED(gridloom_halo_create(NULL, NULL, 8, NULL, &plan), "context is null");
  REFUSED(gridloom_halo_run(NULL, &datum, 1, NULL), "plan is null");
  REFUSED(gridloom_transpose_start(NULL, &datum, 1, &datum, 1, NULL), "plan is null");
  REFUSED(gridloom_plan_finish(NULL), "plan is null");
  REFUSED(gridloom_plan_get_info(NULL, NULL), "plan is null");
  REFUSED(gridloom_tuner_add_halo(NULL, 0, NULL, 8, NULL, NULL), "tuner is null");

  gridloom_context_destroy(NULL);
  gridloom_pencils_destroy(NULL);
  gridloom_layout_destroy(NULL);
  gridloom_workspace_destroy(NULL);
  gridloom_plan_destroy(NULL);
  gridloom_tuner_destroy(NULL);
  EXPECT(strcmp(gridloom_status_name(GRIDLOOM_PEER_FAILED), "peer failed") == 0);
  EXPECT(strcmp(gridloom_status_name(-1), gridloom_status_name(99)) == 0);
}

static void one_bad_rank_fails_a_context(void) {
  gridloom_context* made;
  gridloom_context_options options = {.size = sizeof options, .transport = ONLY_2(99, 0)};
  REFUSED(gridloom_context_create(MPI_COMM_WORLD, &options, &made), "rank 2: transport = 99");
  EXPECT(made == NULL);
  options = (gridloom_context_options){.size = sizeof options, .threads = ONLY_2(-5, 0)};
  REFUSED(gridloom_context_create(MPI_COMM_WORLD, &options, &made), "rank 2: threads");
  options = (gridloom_context_options){.size = sizeof options, .chunk_bytes = ONLY_2(64, 128)};
  FAILS(gridloom_context_create(MPI_COMM_WORLD, &options, &made), GRIDLOOM_MISMATCH, "chunk_bytes");
  REFUSED(gridloom_context_create(MPI_COMM_WORLD, NULL, ONLY_2(NULL, &made)), "context is null");
  REFUSED(gridloom_context_create(MPI_COMM_NULL, NULL, &made), "MPI_COMM_NULL");
}

static void one_bad_rank_fails_other_constructors(gridloom_layout* x) {
  gridloom_pencils* grid;
  REFUSED(gridloom_pencils_create(context, ONLY_2(6, 3), extents, NULL, &grid), "rank 2: axes = 6");
  REFUSED(gridloom_pencils_create(context, 3, ONLY_2(NULL, extents), NULL, &grid), "extents is");
  const gridloom_pencil_options order = {.size = sizeof order, .rank_order = ONLY_2(-1, 0)};
  REFUSED(gridloom_pencils_create(context, 3, extents, &order, &grid), "rank_order = -1");

  gridloom_layout* layout;
  REFUSED(gridloom_layout_across(context, 3, extents, ONLY_2(3, 0), NULL, &layout), "axis = 3");
  const gridloom_layout_info box = info_of(x);
  REFUSED(
      gridloom_layout_from_box(context, 3, extents, box.lo, ONLY_2(NULL, box.hi), NULL, &layout),
      "rank 2: hi is null");

  void* array;
  REFUSED(gridloom_allocate(context, ONLY_2(-1, 1), 8, &array), "rank 2: count = -1");
  REFUSED(gridloom_allocate(context, 1, ONLY_2(0, 8), &array), "element_bytes = 0");
  gridloom_workspace* workspace;
  REFUSED(gridloom_workspace_create(context, ONLY_2(NULL, &workspace)), "workspace is null");

  gridloom_plan* plan;
  REFUSED(gridloom_transpose_create(context, x, ONLY_2(NULL, x), 8, NULL, &plan), "2: to is null");
  FAILS(gridloom_transpose_create(context, x, x, ONLY_2(4, 8), NULL, &plan), GRIDLOOM_MISMATCH,
        "element size");
  gridloom_halo_options options = {.size = sizeof options, .sides = {0, ONLY_2(3, 0)}};
  REFUSED(gridloom_halo_create(context, x, 8, &options, &plan), "rank 2: sides = 3");
  options = (gridloom_halo_options){.size = sizeof options, .skip = {1, 1, 1}};
  REFUSED(gridloom_halo_create(context, x, 8, &options, &plan), "skip leaves none");
  EXPECT(plan == NULL);
}

/// Every rank waits for rank 2, which makes the mistake numbered `mistake`.
static void a_refused_call_reaches_the_peers(int mistake, const char* words) {
  gridloom_layout *from, *to;
  OK(gridloom_layout_across(context, 3, extents, 0, NULL, &from));
  OK(gridloom_layout_across(context, 3, extents, 1, NULL, &to));
  Field u = make_field(from, 0, 1), v = make_field(to, 0, 0);
  gridloom_plan* plan;
  OK(gridloom_transpose_create(context, from, to, sizeof(double), NULL, &plan));
  FAILS(gridloom_plan_finish(plan), GRIDLOOM_INVALID_STATE, "without start");

  const void* const in[] = {u.data};
  void* const out[] = {v.data};
  gridloom_status status;
  switch (ONLY_2(mistake, 0)) {
    case 1:
      status = gridloom_transpose_run(plan, u.data, u.count, v.data, v.count - 1, NULL);
      break;
    case 2:
      status = gridloom_transpose_run(plan, u.data, -1, v.data, v.count, NULL);
      break;
    case 3:
      status = gridloom_transpose_run_fields(plan, 1, in, u.count, NULL, v.count, NULL);
      break;
    case 4:
      status = gridloom_transpose_run_fields(plan, 0, in, u.count, out, v.count, NULL);
      break;
    case 5:
      status = gridloom_halo_run(plan, u.data, u.count, NULL);
      break;
    default:
      status = gridloom_transpose_run(plan, u.data, u.count, v.data, v.count, NULL);
      if (status == GRIDLOOM_SUCCESS) status = gridloom_context_synchronize(context, NULL);
  }
  FAILS(status, ONLY_2(GRIDLOOM_INVALID_ARGUMENT, GRIDLOOM_PEER_FAILED), ONLY_2(words, "rank 2"));

  gridloom_plan_destroy(plan);
  check_field(&u, 1);
  free_field(&v);
  gridloom_layout_destroy(from);
  gridloom_layout_destroy(to);
}

void test_errors(void) {
  null_handles_are_refused();
  one_bad_rank_fails_a_context();
  gridloom_layout* x = along(0, NULL);
  one_bad_rank_fails_other_constructors(x);
  gridloom_layout_destroy(x);

  a_refused_call_reaches_the_peers(1, "too short");
  a_refused_call_reaches_the_peers(2, "the count of in is -1");
  a_refused_call_reaches_the_peers(3, "out is null");
  a_refused_call_reaches_the_peers(4, "fields = 0");
  a_refused_call_reaches_the_peers(5, "plan is a transpose");
}
