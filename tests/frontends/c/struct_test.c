// Programs that were compiled against an older or a newer header.
#include "harness.h"

static void older_options_end_in_defaults(void) {
  const gridloom_layout_options options = {.size = offsetof(gridloom_layout_options, padding),
                                           .halo = {1, 2, 3},
                                           .padding = {-1, -1, -1}};
  gridloom_layout* x = along(0, &options);
  EXPECT(info_of(x).halo[2] == 3 && info_of(x).padding[0] == 0);
  gridloom_layout_destroy(x);
}

static void newer_options_must_not_set_what_is_unknown(void) {
  struct {
    gridloom_layout_options known;
    int64_t added;
  } newer = {{.size = sizeof newer, .halo = {1, 2, 3}}, 0};
  gridloom_layout* x = along(0, &newer.known);
  EXPECT(info_of(x).halo[2] == 3);
  gridloom_layout_destroy(x);

  newer.added = rank == 2;
  FAILS(gridloom_layout_across(context, 3, extents, 0, &newer.known, &x), GRIDLOOM_UNSUPPORTED,
        "rank 2: options sets a field");
}

static void results_fill_just_the_callers_size(void) {
  gridloom_layout* x = along(0, NULL);
  gridloom_layout_info older = {.size = offsetof(gridloom_layout_info, origin), .origin = POISON};
  OK(gridloom_layout_get_info(x, &older));
  EXPECT(older.size == offsetof(gridloom_layout_info, origin));
  EXPECT(older.strides[1] == 7 && older.origin == POISON);

  struct {
    gridloom_layout_info known;
    int64_t added;
  } newer = {{.size = sizeof newer}, POISON};
  OK(gridloom_layout_get_info(x, &newer.known));
  EXPECT(newer.known.size == sizeof newer && newer.known.count > 0 && newer.added == 0);

  older.size = 0;
  REFUSED(gridloom_layout_get_info(x, &older), "info->size = 0");
  gridloom_layout_destroy(x);
}

static void a_size_that_was_never_set_is_refused(void) {
  gridloom_layout* x;
  gridloom_layout_options options = {.halo = {1, 1, 1}};
  REFUSED(gridloom_layout_along(pencils, 0, &options, &x), "options->size = 0");
  options.size = (size_t)-8;
  REFUSED(gridloom_layout_along(pencils, 0, &options, &x), "options->size");
}

void test_structs(void) {
  older_options_end_in_defaults();
  newer_options_must_not_set_what_is_unknown();
  results_fill_just_the_callers_size();
  a_size_that_was_never_set_is_refused();
}
