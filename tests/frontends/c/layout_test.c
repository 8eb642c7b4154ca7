#include "harness.h"

static const int64_t halves_of_11[] = {0, 6, 11};
static const int64_t thirds_of_13[] = {0, 5, 9, 13};

static void pencils_follow_the_grid(int rank_order) {
  const gridloom_pencil_options grid = {sizeof grid, {2, 3}, rank_order};
  gridloom_pencils* mine;
  OK(gridloom_pencils_create(context, 3, extents, &grid, &mine));
  gridloom_layout* x;
  OK(gridloom_layout_along(mine, 0, NULL, &x));
  gridloom_pencils_destroy(mine);

  for (int r = 0; r < RANKS; ++r) {
    const int row = rank_order == GRIDLOOM_ROW_MAJOR ? r / 3 : r % 2;
    const int column = rank_order == GRIDLOOM_ROW_MAJOR ? r % 3 : r / 2;
    int64_t lo[3], hi[3];
    OK(gridloom_layout_get_box(x, r, lo, hi));
    EXPECT(lo[0] == 0 && hi[0] == 7);
    EXPECT(lo[1] == halves_of_11[row] && hi[1] == halves_of_11[row + 1]);
    EXPECT(lo[2] == thirds_of_13[column] && hi[2] == thirds_of_13[column + 1]);
  }
  gridloom_layout_destroy(x);
}

static void the_grid_is_chosen(void) {
  gridloom_pencils* chosen;
  OK(gridloom_pencils_create(context, 3, extents, NULL, &chosen));
  int ranks[3] = {0, 0, POISON};
  OK(gridloom_pencils_get_ranks(chosen, ranks));
  EXPECT(ranks[0] * ranks[1] == RANKS && ranks[2] == POISON);
  gridloom_pencils_destroy(chosen);
}

static void indices_follow_the_storage(void) {
  const gridloom_layout_options storage = {
      .size = sizeof storage, .order = {2, 0, 1}, .halo = {1, 2, 0}, .padding = {0, 1, rank}};
  gridloom_layout *plain = along(0, NULL), *stored;
  OK(gridloom_layout_like(plain, &storage, &stored));
  const gridloom_layout_info info = info_of(stored);
  EXPECT(info.axes == 3 && info.extents[2] == 13 && info.order[0] == 2 && info.halo[1] == 2);
  EXPECT(info.lo[1] == halves_of_11[rank / 3] && info.hi[2] == thirds_of_13[rank % 3 + 1]);
  EXPECT(info.count == 9 * (info.hi[1] - info.lo[1] + 5) * (info.hi[2] - info.lo[2] + rank));
  for (int64_t at = 0, cell[3]; at < info.count; ++at) {
    if (cell_at(&info, at, cell)) EXPECT(gridloom_index(&info, cell) == at);
  }
  gridloom_layout_destroy(plain);
  gridloom_layout_destroy(stored);
}

static void arrays_are_zeroed_and_distinct(void) {
  void *some, *none, *neither;
  OK(gridloom_allocate(context, rank + 1, sizeof(int), &some));
  OK(gridloom_allocate(context, 0, 1, &none));
  OK(gridloom_allocate(context, 0, 1, &neither));
  EXPECT((uintptr_t)some % 256 == 0 && none != NULL && none != neither);
  int host[RANKS] = {1, 1, 1, 1, 1, 1};
  OK(gridloom_copy_to_host(some, host, rank + 1, NULL));
  for (int i = 0; i < RANKS; ++i) EXPECT(host[i] == (i > rank));
  OK(gridloom_copy_to_host(none, NULL, 0, NULL));
  REFUSED(gridloom_copy_from_host(some, host, 7, NULL), "count = 7");
  REFUSED(gridloom_copy_from_host(some, NULL, rank + 1, NULL), "host is null");

  REFUSED(gridloom_free(host), "is not from gridloom_allocate");
  OK(gridloom_free(some));
  REFUSED(gridloom_free(some), "has been freed");
  OK(gridloom_free(none));
  OK(gridloom_free(neither));
  OK(gridloom_free(NULL));
}

void test_layouts(void) {
  pencils_follow_the_grid(GRIDLOOM_ROW_MAJOR);
  pencils_follow_the_grid(GRIDLOOM_COLUMN_MAJOR);
  the_grid_is_chosen();
  indices_follow_the_storage();
  arrays_are_zeroed_and_distinct();
}
