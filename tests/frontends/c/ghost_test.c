// Halos that add, walls, widths and unlike fields.
#include <string.h>

#include "harness.h"

static const gridloom_layout_options ghosted = {.size = sizeof ghosted, .halo = {1, 2, 2}};

/// Each rank holds its number plus 1 everywhere. Axis 1 has walls.
static double sum_at(const gridloom_layout* layout, const int64_t cell[3]) {
  double sum = 0;
  for (int peer = 0; peer < RANKS; ++peer) {
    int64_t lo[3], hi[3];
    OK(gridloom_layout_get_box(layout, peer, lo, hi));
    double share = peer + 1;
    for (int a = 0; a < 3; ++a) {
      int images = 0;
      for (int64_t i = lo[a] - ghosted.halo[a]; i < hi[a] + ghosted.halo[a]; ++i) {
        images += (a == 1 ? i : (i + extents[a]) % extents[a]) == cell[a];
      }
      share *= images;
    }
    sum += share;
  }
  return sum;
}

static void ghosts_are_added_to_their_cells(const gridloom_layout* x) {
  gridloom_halo_options options = {.size = sizeof options, .periodic = {1, 0, 1}};
  gridloom_plan* plan;
  OK(gridloom_halo_sum_create(context, x, GRIDLOOM_FLOAT64, &options, &plan));
  Field u = make_field(x, 0, 0);
  for (int64_t at = 0; at < u.count; ++at) u.host[at] = rank + 1;
  upload(&u);
  OK(gridloom_halo_start(plan, u.data, u.count, NULL));
  OK(gridloom_plan_finish(plan));
  download(&u);
  int64_t cell[3];
  for (int64_t at = 0; cell_at(&u.info, at, cell); ++at) {
    const double ghost = cell[1] < 0 || cell[1] >= extents[1] ? rank + 1 : 0;
    EXPECT(u.host[at] == (owns(&u.info, cell) ? sum_at(x, cell) : ghost));
  }
  free_field(&u);
  gridloom_plan_destroy(plan);

  REFUSED(gridloom_halo_sum_create(context, x, rank == 2 ? 0 : GRIDLOOM_INT32, NULL, &plan),
          "rank 2: type = 0");
  REFUSED(gridloom_halo_sum_create(context, x, GRIDLOOM_FLOAT16, NULL, &plan), "integers");
  options.walls[1][0] = GRIDLOOM_WALL_ZERO;
  REFUSED(gridloom_halo_sum_create(context, x, GRIDLOOM_FLOAT64, &options, &plan), "walls");
}

/// Axis 1 has `n` cells between walls, and the others are periodic.
static double padded_at(const int64_t cell[3], int64_t n, const int rules[2], int seed) {
  const int64_t j = cell[1], wall = j < 0 ? 0 : n - 1, mirror = 2 * wall - j;
  const int64_t line[] = {(cell[0] + 7) % 7, 0, (cell[2] + 13) % 13};
  const double first = value_at(line, seed);
  if (j >= 0 && j < n) return first + 100 * j;
  const double across_face = first + 100 * (j < 0 ? mirror - 1 : mirror + 1);
  const double by_rule[] = {POISON,
                            0,
                            across_face,
                            -across_face,
                            first + 100 * mirror,
                            2 * (first + 100 * wall) - (first + 100 * mirror)};
  return by_rule[rules[j >= 0]];
}

static void check_padded(Field* field, const int width[3], const int rules[2], int seed) {
  download(field);
  int64_t cell[3];
  for (int64_t at = 0; cell_at(&field->info, at, cell); ++at) {
    int is_filled = 1;
    for (int a = 0; a < 3; ++a) {
      is_filled &=
          cell[a] >= field->info.lo[a] - width[a] && cell[a] < field->info.hi[a] + width[a];
    }
    EXPECT(field->host[at] ==
           (is_filled ? padded_at(cell, field->info.extents[1], rules, seed) : POISON));
  }
  free_field(field);
}

static void walls_are_filled_to_a_width(const gridloom_layout* x) {
  gridloom_halo_options options = {
      .size = sizeof options,
      .periodic = {1, 0, 1},
      .width = {GRIDLOOM_ZERO, 0, 1},
      .walls = {[1] = {GRIDLOOM_WALL_ANTISYMMETRIC, GRIDLOOM_WALL_REFLECT}}};
  gridloom_plan* plan;
  REFUSED(gridloom_halo_create(context, x, 8, &options, &plan), "changes signs");
  options.type = GRIDLOOM_FLOAT64;
  REFUSED(gridloom_halo_create(context, x, 4, &options, &plan), "element_bytes = 4, but type");
  OK(gridloom_halo_create(context, x, 8, &options, &plan));
  Field u = make_field(x, 0, 1);
  OK(gridloom_halo_run(plan, u.data, u.count, NULL));
  check_padded(&u, (int[]){0, 2, 1}, options.walls[1], 1);
  gridloom_plan_destroy(plan);

  options.width[2] = 3;
  REFUSED(gridloom_halo_create(context, x, 8, &options, &plan), "width = {0, 2, 3}");
  options.walls[1][1] = 6;
  REFUSED(gridloom_halo_create(context, x, 8, &options, &plan), "walls = 6");
}

static void unlike_fields_share_a_call(const gridloom_layout* x) {
  gridloom_layout* faces;
  REFUSED(gridloom_layout_resized(x, NULL, &faces), "extents is null");
  OK(gridloom_layout_resized(x, (int64_t[]){7, 12, 13}, &faces));
  const gridloom_layout_info cells = info_of(x), between = info_of(faces);
  EXPECT(memcmp(between.lo, cells.lo, sizeof cells.lo) == 0 && between.halo[1] == 2);
  EXPECT(between.hi[1] == (cells.hi[1] == 11 ? 12 : cells.hi[1]));

  const gridloom_halo_options options = {
      .size = sizeof options,
      .periodic = {1, 0, 1},
      .width = {0, 0, 1},
      .walls = {[1] = {GRIDLOOM_WALL_SYMMETRIC, GRIDLOOM_WALL_ZERO}}};
  gridloom_halo_field list[] = {{.size = sizeof *list, .layout = x, .element_bytes = 8},
                                {.size = sizeof *list,
                                 .layout = faces,
                                 .type = GRIDLOOM_FLOAT64,
                                 .walls = {[1] = {GRIDLOOM_WALL_ANTIREFLECT}}}};
  gridloom_plan* plan;
  OK(gridloom_mixed_halo_create(context, 2, list, &options, &plan));
  for (int seed = 1; seed <= 2; ++seed) {
    Field u = make_field(x, 0, seed), v = make_field(faces, 0, 10 + seed);
    void* const data[] = {u.data, v.data};
    const int64_t counts[] = {u.count, v.count};
    if (seed == 1) OK(gridloom_mixed_halo_run(plan, 2, data, counts, NULL));
    if (seed == 2) OK(gridloom_mixed_halo_start(plan, 2, data, counts, NULL));
    if (seed == 2) OK(gridloom_plan_finish(plan));
    const int width[] = {1, 2, 1};
    check_padded(&u, width, options.walls[1], seed);
    check_padded(&v, width, (int[]){GRIDLOOM_WALL_ANTIREFLECT, GRIDLOOM_WALL_ZERO}, 10 + seed);
  }
  REFUSED(gridloom_mixed_halo_run(plan, 2, (void*[]){NULL, NULL}, NULL, NULL), "counts is null");
  REFUSED(gridloom_halo_run(plan, NULL, 0, NULL), "of unlike fields");
  gridloom_plan_destroy(plan);

  REFUSED(gridloom_mixed_halo_create(context, 0, list, NULL, &plan), "fields = 0");
  gridloom_layout* y = along(1, &ghosted);
  list[1].layout = y;
  REFUSED(gridloom_mixed_halo_create(context, 2, list, &options, &plan), "decomposition");
  gridloom_layout_destroy(y);
  gridloom_layout_destroy(faces);
}

void test_ghosts(void) {
  gridloom_layout* x = along(0, &ghosted);
  ghosts_are_added_to_their_cells(x);
  walls_are_filled_to_a_width(x);
  unlike_fields_share_a_call(x);
  gridloom_layout_destroy(x);
}
