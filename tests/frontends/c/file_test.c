#include <dirent.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

#include "harness.h"

/// Reads the end of the file with stdio.
static void check_file(const char* path, int order, int seed) {
  static double values[7 * 11 * 13];
  FILE* file = fopen(path, "rb");
  EXPECT(file != NULL && fseek(file, -(long)sizeof values, SEEK_END) == 0);
  EXPECT(fread(values, sizeof values, 1, file) == 1);
  fclose(file);
  for (int64_t at = 0; at < 7 * 11 * 13; ++at) {
    const int64_t in_c[] = {at / (11 * 13), at / 13 % 11, at % 13};
    const int64_t in_fortran[] = {at % 7, at / 7 % 11, at / (7 * 11)};
    EXPECT(values[at] == value_at(order == GRIDLOOM_FILE_ORDER_C ? in_c : in_fortran, seed));
  }
}

/// C leaves SIGXFSZ as it is, which ends the process. The old file holds `seed`.
static void a_file_past_the_limit_is_an_error(const char* path, const gridloom_layout* x, int order,
                                              int seed) {
  Field u = make_field(x, 0, seed + 1);
  struct rlimit usual;
  EXPECT(getrlimit(RLIMIT_FSIZE, &usual) == 0);
  EXPECT(setrlimit(RLIMIT_FSIZE, &(struct rlimit){4096, usual.rlim_max}) == 0);
  const gridloom_status status =
      gridloom_save(context, path, x, GRIDLOOM_FLOAT64, u.data, u.count, NULL);
  EXPECT(setrlimit(RLIMIT_FSIZE, &usual) == 0);
  EXPECT(status != GRIDLOOM_SUCCESS && strstr(gridloom_last_error(), "ulimit -f") != NULL);
  free_field(&u);

  check_file(path, order, seed);
  MPI_Barrier(MPI_COMM_WORLD);  // Rank 0 removes the partial file before its own call returns.
  DIR* folder = opendir(".");
  for (const struct dirent* entry; (entry = readdir(folder)) != NULL;) {
    EXPECT(strstr(entry->d_name, "partial") == NULL);
  }
  closedir(folder);
  MPI_Barrier(MPI_COMM_WORLD);
}

void test_files(void) {
  const char* const path = "field.npy";
  const gridloom_layout_options ghosted = {.size = sizeof ghosted, .halo = {1, 1, 2}};
  gridloom_layout *x = along(0, &ghosted), *y = along(1, &ghosted);
  for (int order = GRIDLOOM_FILE_ORDER_C; order <= GRIDLOOM_FILE_ORDER_FORTRAN; ++order) {
    Field u = make_field(x, 0, order), v = make_field(y, 0, 0);
    const gridloom_file_options options = {.size = sizeof options, .order = order};
    OK(gridloom_save(context, path, x, GRIDLOOM_FLOAT64, u.data, u.count, &options));
    check_file(path, order, order);

    gridloom_file_info info = {.size = sizeof info};
    OK(gridloom_inspect_file(context, path, &info));
    EXPECT(info.axes == 3 && info.extents[0] == 7 && info.extents[2] == 13);
    EXPECT(info.type == GRIDLOOM_FLOAT64 && info.order == order);

    REFUSED(
        gridloom_save(context, rank == 2 ? NULL : path, x, GRIDLOOM_FLOAT64, u.data, u.count, NULL),
        "rank 2: path is null");
    REFUSED(gridloom_load(context, path, y, 0, v.data, v.count, NULL), "type = 0");
    REFUSED(gridloom_load(context, path, y, GRIDLOOM_INT64, v.data, v.count, NULL), "int64");
    OK(gridloom_load(context, path, y, GRIDLOOM_FLOAT64, v.data, v.count, NULL));
    check_field(&v, order);
    free_field(&u);
  }
  a_file_past_the_limit_is_an_error(path, x, GRIDLOOM_FILE_ORDER_FORTRAN,
                                    GRIDLOOM_FILE_ORDER_FORTRAN);
  if (rank == 0) remove(path);
  gridloom_layout_destroy(x);
  gridloom_layout_destroy(y);
}
