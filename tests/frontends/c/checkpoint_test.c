#include <stdio.h>
#include <string.h>

#include "harness.h"

static const char* const folder = "saved";

static void save_two_fields(const gridloom_layout* x) {
  Field u = make_field(x, 0, 1), v = make_field(x, 0, 2);
  gridloom_checkpoint* set;
  OK(gridloom_checkpoint_create(&set));
  OK(gridloom_checkpoint_set_field(set, "u", x, GRIDLOOM_FLOAT64, v.data, v.count));
  OK(gridloom_checkpoint_set_field(set, "v", x, GRIDLOOM_FLOAT64, v.data, v.count));
  OK(gridloom_checkpoint_set_field(set, "u", x, GRIDLOOM_FLOAT64, u.data, u.count));
  OK(gridloom_checkpoint_set_bool(set, "forced", 7));
  OK(gridloom_checkpoint_set_double(set, "time", 0.1));
  OK(gridloom_checkpoint_set_double(set, "end", 3));
  OK(gridloom_checkpoint_set_text(set, "case", "a \"jet\""));
  OK(gridloom_checkpoint_set_doubles(set, "box", (double[]){1.5, 2}, 2));
  OK(gridloom_checkpoint_set_int(set, "step", 12));
  OK(gridloom_checkpoint_save(set, context, folder, NULL));

  REFUSED(gridloom_checkpoint_set_text(set, NULL, ""), "name is null");
  REFUSED(gridloom_checkpoint_set_field(set, "w", x, 0, u.data, u.count), "type = 0");
  REFUSED(gridloom_checkpoint_save(set, context, rank == 2 ? NULL : folder, NULL),
          "rank 2: folder is null");
  OK(gridloom_checkpoint_set_int(set, "step", rank));
  FAILS(gridloom_checkpoint_save(set, context, folder, NULL), GRIDLOOM_MISMATCH, "attrs");
  gridloom_checkpoint_destroy(set);
  free_field(&u);
  free_field(&v);
}

/// Finds a field's file with stdio, and loads it alone.
static void check_file_of_v(const gridloom_layout* y) {
  char text[1000] = "", path[200] = "saved/";
  FILE* file = fopen("saved/checkpoint.json", "r");
  EXPECT(file != NULL && fread(text, 1, sizeof text - 1, file) > 0);
  fclose(file);
  EXPECT(strstr(text, "\"a \\\"jet\\\"\"") != NULL && strstr(text, "\"v.") != NULL);
  EXPECT(sscanf(strstr(text, "\"v."), "\"%100[^\"]", path + strlen(path)) == 1);
  Field v = make_field(y, 0, 0);
  OK(gridloom_load(context, path, y, GRIDLOOM_FLOAT64, v.data, v.count, NULL));
  check_field(&v, 2);
}

static void check_attributes(const gridloom_checkpoint* set) {
  int forced;
  int64_t whole, count;
  double real;
  const char* text;
  const double* box;
  OK(gridloom_checkpoint_get_bool(set, "forced", &forced));
  OK(gridloom_checkpoint_get_int(set, "step", &whole));
  OK(gridloom_checkpoint_get_double(set, "time", &real));
  OK(gridloom_checkpoint_get_text(set, "case", &text));
  OK(gridloom_checkpoint_get_doubles(set, "box", &box, &count));
  EXPECT(forced == 1 && whole == 12 && real == 0.1 && strcmp(text, "a \"jet\"") == 0);
  EXPECT(count == 2 && box[0] == 1.5 && box[1] == 2);

  OK(gridloom_checkpoint_get_int(set, "end", &whole));
  OK(gridloom_checkpoint_get_double(set, "step", &real));
  REFUSED(gridloom_checkpoint_get_int(set, "time", &whole), "is a real number, not an integer");
  REFUSED(gridloom_checkpoint_get_double(set, "dt", &real), "no attribute \"dt\"");
  EXPECT(whole == 3 && real == 12);
}

void test_checkpoints(void) {
  const gridloom_layout_options ghosted = {.size = sizeof ghosted, .halo = {1, 1, 2}};
  gridloom_layout *x = along(0, &ghosted), *y = along(1, &ghosted);
  save_two_fields(x);
  check_file_of_v(y);

  gridloom_checkpoint* set;
  OK(gridloom_checkpoint_create(&set));
  FAILS(gridloom_checkpoint_load(set, context, "absent", NULL), GRIDLOOM_SYSTEM_ERROR,
        "no checkpoint");
  OK(gridloom_checkpoint_load(set, context, folder, NULL));
  check_attributes(set);
  Field u = make_field(y, 0, 0), w = make_field(y, 0, 0);
  OK(gridloom_checkpoint_set_field(set, "u", y, GRIDLOOM_FLOAT64, u.data, u.count));
  OK(gridloom_checkpoint_load(set, context, folder, NULL));
  OK(gridloom_checkpoint_set_field(set, "w", y, GRIDLOOM_FLOAT64, w.data, w.count));
  REFUSED(gridloom_checkpoint_load(set, context, folder, NULL), "no field \"w\"");
  check_field(&u, 1);
  check_field(&w, 0);
  gridloom_checkpoint_destroy(set);
  gridloom_layout_destroy(x);
  gridloom_layout_destroy(y);
}
