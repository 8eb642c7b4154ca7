// The field is linear in each index, so its mean lies in the middle and its extremes at corners.
#include "harness.h"

static double sum_of_plane(const int64_t cell[3]) {
  return 7 * 13 * value_at((int64_t[]){3, cell[1], 6}, 1);
}

void test_reductions(void) {
  const gridloom_layout_options ghosts = {.size = sizeof ghosts, .halo = {1, 0, 2}};
  gridloom_layout *x = along(0, &ghosts), *line;
  Field u = make_field(x, 0, 1);
  gridloom_reduce* reduce;
  double value;
  const double wanted[] = {7 * 11 * 13 * value_at((int64_t[]){3, 5, 6}, 1),
                           value_at((int64_t[]){0, 0, 0}, 1), value_at((int64_t[]){6, 10, 12}, 1)};
  for (int op = GRIDLOOM_REDUCE_SUM; op <= GRIDLOOM_REDUCE_MAX; ++op) {
    OK(gridloom_reduce_create(context, x, GRIDLOOM_FLOAT64, op, NULL, &reduce));
    OK(gridloom_reduce_value(reduce, u.data, u.count, &value, NULL));
    EXPECT(value == wanted[op]);
    FAILS(gridloom_reduce_value(reduce, u.data, u.count, rank == 2 ? NULL : &value, NULL),
          rank == 2 ? GRIDLOOM_INVALID_ARGUMENT : GRIDLOOM_PEER_FAILED, "rank 2");
    gridloom_reduce_destroy(reduce);
  }

  const gridloom_reduce_options planes = {.size = sizeof planes, .skip = {0, 1, 0}};
  OK(gridloom_reduce_create(context, x, GRIDLOOM_FLOAT64, GRIDLOOM_REDUCE_SUM, &planes, &reduce));
  OK(gridloom_reduce_result(reduce, &line));
  Field sums = make_field(line, 0, 0);
  EXPECT(sums.count == u.info.hi[1] - u.info.lo[1]);
  OK(gridloom_reduce_run(reduce, u.data, u.count, sums.data, sums.count, NULL));
  check_formula(&sums, sum_of_plane);
  REFUSED(gridloom_reduce_value(reduce, u.data, u.count, &value, NULL), "all axes");
  gridloom_reduce_destroy(reduce);

  REFUSED(gridloom_reduce_create(context, x, GRIDLOOM_FLOAT64, rank == 2 ? 3 : 0, NULL, &reduce),
          "rank 2: op = 3");
  REFUSED(
      gridloom_reduce_create(context, x, GRIDLOOM_COMPLEX64, GRIDLOOM_REDUCE_MAX, NULL, &reduce),
      "no order");
  check_field(&u, 1);
  gridloom_layout_destroy(line);
  gridloom_layout_destroy(x);
}
