#include <string.h>

#include "harness.h"

static const gridloom_layout_options ghosted = {
    .size = sizeof ghosted, .order = {1, 2, 0}, .halo = {1, 2, 1}, .padding = {0, 3, 0}};

static void transpose_every_way(const gridloom_layout* from, const gridloom_layout* to) {
  gridloom_workspace* workspace;
  OK(gridloom_workspace_create(context, &workspace));
  const gridloom_transpose_options options = {sizeof options, workspace, 0, 2};
  gridloom_plan* plan;
  OK(gridloom_transpose_create(context, from, to, sizeof(double), &options, &plan));
  gridloom_workspace_destroy(workspace);

  for (int way = 0; way < 4; ++way) {
    Field u = make_field(from, 0, 1 + way), v = make_field(from, 0, 11 + way);
    Field u_t = make_field(to, 0, 0), v_t = make_field(to, 0, 0);
    const void* const in[] = {u.data, v.data};
    void* const out[] = {u_t.data, v_t.data};
    if (way == 0) OK(gridloom_transpose_run(plan, u.data, u.count, u_t.data, u_t.count, NULL));
    if (way == 1) OK(gridloom_transpose_start(plan, u.data, u.count, u_t.data, u_t.count, NULL));
    if (way == 2) OK(gridloom_transpose_run_fields(plan, 2, in, u.count, out, u_t.count, NULL));
    if (way == 3) OK(gridloom_transpose_start_fields(plan, 2, in, u.count, out, u_t.count, NULL));
    OK(gridloom_context_progress(context));
    if (way == 1) OK(gridloom_plan_finish(plan));
    if (way == 3) OK(gridloom_plan_finish_in(plan, NULL));
    OK(gridloom_context_synchronize(context, NULL));
    check_field(&u_t, 1 + way);
    check_field(&v_t, way >= 2 ? 11 + way : 0);
    check_field(&u, 1 + way);
    check_field(&v, 11 + way);
  }

  const gridloom_layout_info box = info_of(from);
  int64_t bytes = sizeof(double);
  for (int a = 0; a < 3; ++a) bytes *= box.hi[a] - box.lo[a];
  gridloom_plan_info info = {.size = sizeof info};
  OK(gridloom_plan_get_info(plan, &info));
  EXPECT(info.sent_bytes == bytes && info.fields_per_round >= 2 && strlen(info.description) > 0);
  gridloom_plan_destroy(plan);
}

static void transposes_between_all_kinds_of_layout(void) {
  gridloom_layout *pencil = along(0, &ghosted), *slab, *box;
  OK(gridloom_layout_across(context, 3, extents, 1, NULL, &slab));
  EXPECT(info_of(slab).lo[1] == 2 * rank && info_of(slab).hi[2] == 13);
  const int64_t cuts[] = {0, 1, 1, 6, 6, 12, 13};  // Ranks 1 and 3 own nothing.
  const int64_t lo[] = {0, 0, cuts[rank]}, hi[] = {7, 11, cuts[rank + 1]};
  OK(gridloom_layout_from_box(context, 3, extents, lo, hi, &ghosted, &box));
  EXPECT((info_of(box).count == 0) == (rank == 1 || rank == 3));

  transpose_every_way(pencil, slab);
  transpose_every_way(slab, box);
  transpose_every_way(box, pencil);
  gridloom_layout_destroy(pencil);
  gridloom_layout_destroy(slab);
  gridloom_layout_destroy(box);
}

static void odd_elements_move_in_place(void) {
  enum { ROOM = 7 * 11 * 13 };
  static unsigned char host[ROOM][3];
  gridloom_layout *x = along(0, NULL), *z = along(2, NULL);
  const gridloom_layout_info from = info_of(x), to = info_of(z);
  int64_t cell[3];
  for (int64_t at = 0; cell_at(&from, at, cell); ++at) {
    for (int a = 0; a < 3; ++a) host[at][a] = (unsigned char)cell[a];
  }

  void* data;
  gridloom_plan* plan;
  OK(gridloom_allocate(context, ROOM, 3, &data));
  OK(gridloom_transpose_create(context, x, z, 3, NULL, &plan));
  OK(gridloom_copy_from_host(data, host, ROOM, NULL));
  OK(gridloom_transpose_run(plan, data, ROOM, data, ROOM, NULL));
  OK(gridloom_copy_to_host(data, host, ROOM, NULL));
  for (int64_t at = 0; cell_at(&to, at, cell); ++at) {
    for (int a = 0; a < 3; ++a) EXPECT(host[at][a] == cell[a]);
  }
  OK(gridloom_free(data));
  gridloom_plan_destroy(plan);
  gridloom_layout_destroy(x);
  gridloom_layout_destroy(z);
}

static double ghost_at(const Field* field, int64_t at, const gridloom_halo_options* options,
                       int seed) {
  int64_t cell[3];
  if (!cell_at(&field->info, at, cell)) return POISON;
  int outside = 0;
  for (int a = 0; a < 3; ++a) {
    const int low = cell[a] < field->info.lo[a], high = cell[a] >= field->info.hi[a];
    if (!low && !high) continue;
    ++outside;
    if (options->skip[a] || options->sides[a] == (low ? GRIDLOOM_SIDE_HIGH : GRIDLOOM_SIDE_LOW)) {
      return POISON;
    }
    if (!options->periodic[a] && (cell[a] < 0 || cell[a] >= extents[a])) return POISON;
    cell[a] = (cell[a] + extents[a]) % extents[a];
  }
  return options->faces_only && outside > 1 ? POISON : value_at(cell, seed);
}

static void check_ghosts(Field* field, const gridloom_halo_options* options, int seed) {
  download(field);
  for (int64_t at = 0; at < field->count; ++at) {
    EXPECT(field->host[at] == ghost_at(field, at, options, seed));
  }
  free_field(field);
}

static void fill_ghosts_every_way(gridloom_halo_options options) {
  options.size = sizeof options;
  gridloom_layout* x = along(0, &ghosted);
  gridloom_plan* plan;
  OK(gridloom_halo_create(context, x, sizeof(double), &options, &plan));
  for (int way = 0; way < 4; ++way) {
    Field u = make_field(x, 0, 1 + way), v = make_field(x, 0, 11 + way);
    void* const both[] = {u.data, v.data};
    if (way == 0) OK(gridloom_halo_run(plan, u.data, u.count, NULL));
    if (way == 1) OK(gridloom_halo_start(plan, u.data, u.count, NULL));
    if (way == 2) OK(gridloom_halo_run_fields(plan, 2, both, u.count, NULL));
    if (way == 3) OK(gridloom_halo_start_fields(plan, 2, both, u.count, NULL));
    if (way % 2 == 1) OK(gridloom_plan_finish(plan));
    check_ghosts(&u, &options, 1 + way);
    way >= 2 ? check_ghosts(&v, &options, 11 + way) : check_field(&v, 11 + way);
  }
  gridloom_plan_destroy(plan);
  gridloom_layout_destroy(x);
}

void test_exchanges(void) {
  transposes_between_all_kinds_of_layout();
  odd_elements_move_in_place();
  fill_ghosts_every_way((gridloom_halo_options){.periodic = {1, 0, 2}, .fields = 2});
  fill_ghosts_every_way((gridloom_halo_options){.periodic = {1, 1, 1}, .faces_only = 1});
  fill_ghosts_every_way(
      (gridloom_halo_options){.skip = {0, 1, 0}, .sides = {0, 0, GRIDLOOM_SIDE_LOW}});
}
