// Programs that were compiled against an older or a newer header.
#include <gridloom/gridloom_fft.h>

#include "harness.h"

/// Release 0.1 had 56 bytes of these.
static void older_options_end_in_defaults(void) {
  gridloom_context_options options = {.size = 56, .sync = GRIDLOOM_SYNC_BARRIER, .mpi_buffers = 9};
  gridloom_context* made;
  gridloom_context_info info = {.size = sizeof info};
  OK(gridloom_context_create(MPI_COMM_WORLD, &options, &made));
  OK(gridloom_context_get_info(made, &info));
  EXPECT(info.sync == GRIDLOOM_SYNC_BARRIER);
  gridloom_context_destroy(made);
  REFUSED(gridloom_context_get_info(made, &info), "context has been destroyed");

  options.size = sizeof options;
  REFUSED(gridloom_context_create(MPI_COMM_WORLD, &options, &made), "mpi_buffers = 9");
  options.mpi_buffers = GRIDLOOM_MPI_BUFFERS_PINNED;
  options.huge_pages = GRIDLOOM_ZERO;
  OK(gridloom_context_create(MPI_COMM_WORLD, &options, &made));
  gridloom_context_destroy(made);
  options.mpi_buffers += rank == 2;
  FAILS(gridloom_context_create(MPI_COMM_WORLD, &options, &made), GRIDLOOM_MISMATCH, "mpi_buffers");
}

/// Release 0.1 had 96 bytes for a halo, and 112 for an FFT.
static void older_plan_options_end_in_defaults(void) {
  gridloom_layout* x = along(0, NULL);
  gridloom_halo_options halo = {.size = 96, .width = {9}, .walls = {{9}}, .type = 99};
  gridloom_plan* plan;
  OK(gridloom_halo_create(context, x, 8, &halo, &plan));
  gridloom_plan_destroy(plan);
  halo.size = sizeof halo;
  REFUSED(gridloom_halo_create(context, x, 8, &halo, &plan), "type = 99");

  gridloom_fft_options options = {.size = 112, .modes = {99}};
  gridloom_fft* fft;
  OK(gridloom_fft_create(context, x, GRIDLOOM_FLOAT64, GRIDLOOM_COMPLEX128, &options, &fft));
  gridloom_fft_destroy(fft);
  options.size = sizeof options;
  REFUSED(gridloom_fft_create(context, x, GRIDLOOM_FLOAT64, GRIDLOOM_COMPLEX128, &options, &fft),
          "modes");
  gridloom_layout_destroy(x);
}

static void lists_of_newer_structs_keep_their_spacing(void) {
  gridloom_layout* x = along(0, NULL);
  struct {
    gridloom_halo_field known;
    int64_t added;
  } list[2] = {{{.size = sizeof *list, .layout = x, .element_bytes = 3}, 0}};
  list[1] = list[0];
  gridloom_plan* plan;
  OK(gridloom_mixed_halo_create(context, 2, &list->known, NULL, &plan));
  gridloom_plan_destroy(plan);
  list[1].known.size = 0;
  REFUSED(gridloom_mixed_halo_create(context, 2, &list->known, NULL, &plan), "list[1].size = 0");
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
  struct {
    gridloom_layout_info known;
    int64_t added;
  } newer = {{.size = sizeof newer}, POISON};
  OK(gridloom_layout_get_info(x, &newer.known));
  EXPECT(newer.known.size == sizeof newer && newer.known.count > 0 && newer.added == 0);

  gridloom_layout_info info = {.size = sizeof(void*), .axes = POISON};
  REFUSED(gridloom_layout_get_info(x, &info), "info->size = 8");
  EXPECT(info.axes == POISON);
  gridloom_layout_destroy(x);
}

static void sizes_that_no_release_had_are_refused(void) {
  gridloom_layout* x;
  gridloom_layout_options options = {.halo = {1, 1, 1}};
  REFUSED(gridloom_layout_along(pencils, 0, &options, &x), "options->size = 0");
  options.size = (size_t)-8;
  REFUSED(gridloom_layout_along(pencils, 0, &options, &x), "options->size");
  options.size = sizeof(void*);
  REFUSED(gridloom_layout_along(pencils, 0, &options, &x), "not of a pointer");
  options.size = sizeof(gridloom_pencil_options);
  REFUSED(gridloom_layout_along(pencils, 0, &options, &x), "options->size = 32");

  gridloom_context* made;
  const gridloom_context_options settings = {.size = rank == 2 ? 60 : sizeof settings};
  REFUSED(gridloom_context_create(MPI_COMM_WORLD, &settings, &made), "rank 2: options->size = 60");
}

void test_structs(void) {
  older_options_end_in_defaults();
  older_plan_options_end_in_defaults();
  lists_of_newer_structs_keep_their_spacing();
  newer_options_must_not_set_what_is_unknown();
  results_fill_just_the_callers_size();
  sizes_that_no_release_had_are_refused();
}
