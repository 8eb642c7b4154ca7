/* What the C tests share: checks, descriptors, and fields that know what they should hold. */
#ifndef GRIDLOOM_TESTS_CUDECOMP_HARNESS_H
#define GRIDLOOM_TESTS_CUDECOMP_HARNESS_H

#include <cudecomp.h>

#include "plain_memory.h"

typedef cudecompGridDescConfig_t Config;
typedef cudecompGridDescAutotuneOptions_t Options;
typedef cudecompPencilInfo_t Pencil;

extern cudecompHandle_t handle;
extern int rank;
extern int ranks;

/* A failed check ends the job. */
void fail(const char* file, int line, const char* what);
#define CHECK(holds) ((holds) ? (void)0 : fail(__FILE__, __LINE__, #holds))
#define OK(call) CHECK((call) == CUDECOMP_RESULT_SUCCESS)
#define INVALID(call) CHECK((call) == CUDECOMP_RESULT_INVALID_USAGE)

#define LIST(...) ((const int32_t[]){__VA_ARGS__})
bool same(const int32_t a[3], const int32_t b[3]);
void set(int32_t to[3], const int32_t from[3]);

Config config_for(const int32_t gdims[3], int rows, int columns);
Options default_options(void);
cudecompGridDesc_t create(Config config);
Pencil pencil_of(cudecompGridDesc_t grid, int axis, const int32_t* halo, const int32_t* padding);
size_t size_of(cudecompDataType_t dtype);
size_t transpose_work_bytes(cudecompGridDesc_t grid, cudecompDataType_t dtype);

typedef enum { from_malloc, plain } Kind;
/* Collective. Ranks may ask for different kinds. */
char* allocate(cudecompGridDesc_t grid, Kind kind, size_t bytes);

/* Transposes are numbered as in the options: XY, YZ, ZY, YX. */
typedef struct {
  int direction;
  cudecompDataType_t dtype;
  int32_t halo[2][3]; /* Of the input, and of the output. */
  int32_t padding[2][3];
  char* input;
  char* output;
  char* work;
} Move;

/* Fills the input with new values, transposes, and compares every byte of both fields. */
void check_transpose(cudecompGridDesc_t grid, const Move* move);

/* Updates each dimension in turn, and compares every byte after each. All ghosts start with values
 * of their own, so the model must follow walls into edges and corners. */
void check_halos(cudecompGridDesc_t grid, int axis, cudecompDataType_t dtype, const int32_t halo[3],
                 const bool* periods, const int32_t padding[3], char* field, char* work);

/* The suites. */
void test_interface(void);
void test_geometry(void);
void test_transposes(void);
void test_halos(void);
void test_work(void);
void test_tuning(void);
void test_report(void);
void test_timeout(void);

#endif
