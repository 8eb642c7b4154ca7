// What has been destroyed, and what is still in use.
#include "harness.h"

/// New objects come in between, and might have taken the old ones' places.
static void destroyed_handles_are_refused(void) {
  gridloom_layout *old = along(0, NULL), *made;
  gridloom_workspace* workspace;
  gridloom_plan *old_plan, *plan;
  OK(gridloom_workspace_create(context, &workspace));
  OK(gridloom_transpose_create(context, old, old, sizeof(double), NULL, &old_plan));
  gridloom_workspace_destroy(workspace);
  gridloom_plan_destroy(old_plan);
  gridloom_layout_destroy(old);

  gridloom_layout* y = along(1, NULL);
  OK(gridloom_transpose_create(context, y, y, sizeof(double), NULL, &plan));
  Field u = make_field(y, 0, 1), v = make_field(y, 0, 0);
  REFUSED(gridloom_transpose_run(old_plan, u.data, u.count, v.data, v.count, NULL),
          "plan has been destroyed");
  REFUSED(gridloom_layout_like(old, NULL, &made), "other has been destroyed");
  REFUSED(gridloom_layout_like((gridloom_layout*)pencils, NULL, &made),
          "not a handle of this type");
  REFUSED(gridloom_halo_create(context, rank == 2 ? old : y, 8, NULL, &old_plan),
          "rank 2: layout has been destroyed");
  const gridloom_halo_options options = {.size = sizeof options, .workspace = workspace};
  REFUSED(gridloom_halo_create(context, y, 8, &options, &old_plan), "workspace has been destroyed");

  gridloom_layout_destroy(old);
  gridloom_plan_destroy((gridloom_plan*)y);
  OK(gridloom_transpose_run(plan, u.data, u.count, v.data, v.count, NULL));
  check_field(&v, 1);
  EXPECT(info_of(y).hi[1] == 11);
  free_field(&u);
  gridloom_plan_destroy(plan);
  gridloom_layout_destroy(y);
}

static void a_started_call_holds_its_arrays(void) {
  gridloom_layout *x = along(0, NULL), *y = along(1, NULL);
  gridloom_plan* plan;
  OK(gridloom_transpose_create(context, x, y, sizeof(double), NULL, &plan));
  Field u = make_field(x, 0, 1), v = make_field(y, 0, 0);
  OK(gridloom_transpose_start(plan, u.data, u.count, v.data, v.count, NULL));
  const double* const freed = u.data;
  free_field(&u);
  Field next = make_field(x, 0, 2);
  EXPECT(next.data != freed);
  OK(gridloom_plan_finish(plan));
  check_field(&v, 1);
  check_field(&next, 2);
  gridloom_plan_destroy(plan);
  gridloom_layout_destroy(x);
  gridloom_layout_destroy(y);
}

void test_lifetimes(void) {
  destroyed_handles_are_refused();
  a_started_call_holds_its_arrays();
}
