// What the C tests share. They run on 6 ranks, and judge each cell by its global index.
#ifndef GRIDLOOM_TESTS_HARNESS_H
#define GRIDLOOM_TESTS_HARNESS_H

#include <gridloom/gridloom.h>

#define EXPECT(condition) expect(condition, #condition, __FILE__, __LINE__)
#define OK(call) expect_status(call, GRIDLOOM_SUCCESS, "", __FILE__, __LINE__)
/// The call must return `status`, with `words` in its message.
#define FAILS(call, status, words) expect_status(call, status, words, __FILE__, __LINE__)
#define REFUSED(call, words) FAILS(call, GRIDLOOM_INVALID_ARGUMENT, words)

/// These end the job at the first failure.
void expect(int holds, const char* condition, const char* file, int line);
void expect_status(gridloom_status got, gridloom_status wanted, const char* words, const char* file,
                   int line);

enum { RANKS = 6, POISON = -7 };
extern const int64_t extents[3];
extern int rank;
extern gridloom_context* context;
extern gridloom_pencils* pencils;  ///< 2 by 3.

/// Starts MPI and makes the above, on the memory that the first argument names.
void begin_tests(int argc, char** argv);
int end_tests(void);

gridloom_layout* along(int axis, const gridloom_layout_options* options);
gridloom_layout_info info_of(const gridloom_layout* layout);

/// The global cell that element `at` stands for, worked out from the order and the box alone.
/// Returns 0 for padding.
int cell_at(const gridloom_layout_info* info, int64_t at, int64_t cell[3]);
int owns(const gridloom_layout_info* info, const int64_t cell[3]);
double value_at(const int64_t cell[3], int seed);

/// An array of doubles in the context's memory, and a copy on the host.
typedef struct {
  gridloom_layout_info info;
  int64_t count;
  double* data;
  double* host;
} Field;

/// Holds at least `least` elements. Owned cells get `value_at` if `seed` > 0; the rest is poison.
Field make_field(const gridloom_layout* layout, int64_t least, int seed);
typedef double Formula(const int64_t cell[3]);
/// Owned cells get the formula's values, and the rest is poison.
Field field_from(const gridloom_layout* layout, Formula* formula);
/// Checks that it is still so, to rounding. Frees the field.
void check_formula(Field* field, Formula* formula);
void upload(Field* field);
void download(Field* field);
/// Checks that owned cells have `value_at`, and the rest is still poison. Frees the field.
void check_field(Field* field, int seed);
void free_field(Field* field);

void test_layouts(void);
void test_exchanges(void);
void test_errors(void);
void test_lifetimes(void);
void test_structs(void);
void test_spectrum(void);
void test_ghosts(void);
void test_operators(void);
void test_reductions(void);
void test_files(void);
void test_checkpoints(void);
void test_tuning(void);

#endif
