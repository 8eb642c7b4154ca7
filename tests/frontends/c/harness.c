#include "harness.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const int64_t extents[3] = {7, 11, 13};
int rank;
gridloom_context* context;
gridloom_pencils* pencils;

void expect(int holds, const char* condition, const char* file, int line) {
  if (holds) return;
  fprintf(stderr, "%s:%d: rank %d expected %s\n", file, line, rank, condition);
  exit(1);
}

void expect_status(gridloom_status got, gridloom_status wanted, const char* words, const char* file,
                   int line) {
  if (got == wanted && strstr(gridloom_last_error(), words) != NULL) return;
  fprintf(stderr, "%s:%d: rank %d expected %s \"%s\", but got %s \"%s\"\n", file, line, rank,
          gridloom_status_name(wanted), words, gridloom_status_name(got), gridloom_last_error());
  exit(1);
}

void begin_tests(int argc, char** argv) {
  FAILS(gridloom_context_create(MPI_COMM_WORLD, NULL, &context), GRIDLOOM_INVALID_STATE,
        "MPI_Init");
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  gridloom_context_options options = {.size = sizeof options, .timeout = 60};
  if (argc > 1 && strcmp(argv[1], "device") == 0) options.memory = GRIDLOOM_MEMORY_DEVICE;
  OK(gridloom_context_create(MPI_COMM_WORLD, &options, &context));

  gridloom_context_info info = {.size = sizeof info};
  OK(gridloom_context_get_info(context, &info));
  EXPECT(info.rank == rank && info.ranks == RANKS && info.memory == options.memory);
  const gridloom_pencil_options grid = {.size = sizeof grid, .ranks = {2, 3}};
  OK(gridloom_pencils_create(context, 3, extents, &grid, &pencils));
}

int end_tests(void) {
  OK(gridloom_context_close(context));
  void* array = &array;
  FAILS(gridloom_allocate(context, 1, 1, &array), GRIDLOOM_INVALID_STATE, "closed");
  EXPECT(array == NULL);
  MPI_Finalize();
  gridloom_context_destroy(context);
  gridloom_pencils_destroy(pencils);
  return 0;
}

gridloom_layout* along(int axis, const gridloom_layout_options* options) {
  gridloom_layout* layout;
  OK(gridloom_layout_along(pencils, axis, options, &layout));
  return layout;
}

gridloom_layout_info info_of(const gridloom_layout* layout) {
  gridloom_layout_info info = {.size = sizeof info};
  OK(gridloom_layout_get_info(layout, &info));
  return info;
}

int cell_at(const gridloom_layout_info* info, int64_t at, int64_t cell[3]) {
  int is_cell = at < info->count;
  for (int d = 0; d < 3 && is_cell; ++d) {
    const int a = info->order[d];
    const int64_t width = info->hi[a] - info->lo[a] + 2 * info->halo[a];
    const int64_t stored = width + info->padding[a];
    is_cell = at % stored < width;
    cell[a] = info->lo[a] - info->halo[a] + at % stored;
    at /= stored;
  }
  return is_cell;
}

int owns(const gridloom_layout_info* info, const int64_t cell[3]) {
  for (int a = 0; a < 3; ++a) {
    if (cell[a] < info->lo[a] || cell[a] >= info->hi[a]) return 0;
  }
  return 1;
}

double value_at(const int64_t cell[3], int seed) {
  return (double)(cell[0] + 100 * cell[1] + 10000 * cell[2]) + 1e6 * seed;
}

static double expected_at(const Field* field, int64_t at, int seed) {
  int64_t cell[3];
  const int is_owned = cell_at(&field->info, at, cell) && owns(&field->info, cell);
  return is_owned && seed > 0 ? value_at(cell, seed) : POISON;
}

Field make_field(const gridloom_layout* layout, int64_t least, int seed) {
  Field field = {.info = info_of(layout)};
  field.count = field.info.count > least ? field.info.count : least;
  void* array;
  OK(gridloom_allocate(context, field.count, sizeof(double), &array));
  field.data = array;
  field.host = calloc(field.count + 1, sizeof(double));
  for (int64_t at = 0; at < field.count; ++at) field.host[at] = expected_at(&field, at, seed);
  upload(&field);
  return field;
}

static double formula_at(const Field* field, int64_t at, Formula* formula) {
  int64_t cell[3];
  return cell_at(&field->info, at, cell) && owns(&field->info, cell) ? formula(cell) : POISON;
}

Field field_from(const gridloom_layout* layout, Formula* formula) {
  Field field = make_field(layout, 0, 0);
  for (int64_t at = 0; at < field.count; ++at) field.host[at] = formula_at(&field, at, formula);
  upload(&field);
  return field;
}

void check_formula(Field* field, Formula* formula) {
  download(field);
  for (int64_t at = 0; at < field->count; ++at) {
    EXPECT(fabs(field->host[at] - formula_at(field, at, formula)) < 1e-9);
  }
  free_field(field);
}

void upload(Field* field) {
  OK(gridloom_copy_from_host(field->data, field->host, field->count, NULL));
}

void download(Field* field) {
  OK(gridloom_copy_to_host(field->data, field->host, field->count, NULL));
}

void check_field(Field* field, int seed) {
  download(field);
  for (int64_t at = 0; at < field->count; ++at) {
    EXPECT(field->host[at] == expected_at(field, at, seed));
  }
  free_field(field);
}

void free_field(Field* field) {
  OK(gridloom_free(field->data));
  free(field->host);
}
