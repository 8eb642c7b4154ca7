/* Transposes and halo updates, with all that may differ between calls and between ranks. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness.h"

enum { field_bytes = 1 << 16 };

/* From 0 to `most`. All ranks draw the same from `shared`, and each its own from `own`. */
static uint32_t shared = 1;
static uint32_t own = 2;
static int draw(uint32_t* state, int most) {
  *state = *state * 1664525U + 1013904223U + (state == &own ? 2U * rank : 0);
  return (int)(*state >> 16) % (most + 1);
}

static void draw_list(uint32_t* state, int most, int32_t list[3]) {
  for (int a = 0; a < 3; ++a) list[a] = draw(state, most);
}

/* Each backend in turn, on uneven grids that leave some pencils empty. */
static cudecompGridDesc_t draw_grid(int round) {
  const int rows = LIST(2, 3, 6, 1)[round % 4];
  Config config = config_for(round % 3 == 2 ? LIST(8, 2, 1) : LIST(7, 11, 9), rows, 6 / rows);
  config.transpose_comm_backend = 1 + round % 8;
  config.halo_comm_backend = 1 + round % 5;
  config.rank_order = draw(&shared, 2);
  for (int a = 0; a < 3; ++a) {
    config.transpose_axis_contiguous[a] = draw(&shared, 1);
    if (round % 2 == 1) config.gdims_dist[a] = 1 + draw(&shared, config.gdims[a] - 1);
    if (round == 4) set(config.transpose_mem_order[a], LIST(2, a % 2, 1 - a % 2));
  }
  return create(config);
}

void test_transposes(void) {
  char* pool[2][3]; /* By kind: two fields and a workspace, which all descriptors share. */
  for (int round = 0; round < 8; ++round) {
    const cudecompGridDesc_t grid = draw_grid(round);
    for (int i = 0; i < 6 && round % 4 == 0; ++i)
      pool[i / 3][i % 3] = allocate(grid, i / 3, field_bytes);
    for (int call = 0; call < 16; ++call) {
      Move move = {.direction = call % 4, .dtype = -1 - (round + call / 12) % 4};
      for (int side = 0; side < 2; ++side) {
        if (draw(&shared, 2) == 0) continue;
        draw_list(round % 2 == 0 ? &shared : &own, 1, move.halo[side]);
        draw_list(&own, 2, move.padding[side]);
      }
      move.input = pool[draw(&own, 1)][0];
      move.output = draw(&own, 2) == 0 ? move.input : pool[draw(&own, 1)][1];
      move.work = pool[draw(&own, 1)][2] + 16 * draw(&own, 5);
      check_transpose(grid, &move);
    }
    OK(cudecompGridDescDestroy(handle, grid));
  }
}

void test_halos(void) {
  for (int round = 0; round < 6; ++round) {
    const cudecompGridDesc_t grid = draw_grid(round);
    char* fields[] = {allocate(grid, from_malloc, field_bytes), allocate(grid, plain, field_bytes)};
    char* work = allocate(grid, rank % 2, field_bytes);
    for (int axis = 0; axis < 3; ++axis) {
      const bool periods[] = {draw(&shared, 1), draw(&shared, 1), draw(&shared, 1)};
      const cudecompDataType_t dtype = -1 - draw(&shared, 3);
      int32_t halo[3];
      draw_list(&shared, 3, halo);
      for (int call = 0; call < 3; ++call) {
        int32_t padding[3];
        draw_list(&own, 1, padding);
        check_halos(grid, axis, dtype, halo, round == 1 ? NULL : periods, padding,
                    fields[draw(&own, 1)], work);
      }
    }
    OK(cudecompGridDescDestroy(handle, grid));
  }
}

/* The shared memory that this process has mapped, which the stand-in GPU's is too. */
static size_t shared_bytes(void) {
  FILE* maps = fopen("/proc/self/maps", "r");
  size_t total = 0;
  size_t start = 0;
  size_t end = 0;
  char rights[5];
  while (fscanf(maps, "%zx-%zx %4s%*[^\n]", &start, &end, rights) == 3) {
    if (strcmp(rights, "rw-s") == 0) total += end - start;
  }
  fclose(maps);
  return total;
}

/* One rank makes its call only after the others' have returned, though they meet new arguments. */
static void only_enqueues(cudecompGridDesc_t grid, char* field, char* work) {
  const int32_t padding[] = {0, rank % 2, 0};
  if (rank == 2) MPI_Barrier(MPI_COMM_WORLD);
  OK(cudecompTransposeXToY(handle, grid, field, field, work + 16 * rank, CUDECOMP_DOUBLE_COMPLEX,
                           NULL, NULL, NULL, padding, 0));
  if (rank != 2) MPI_Barrier(MPI_COMM_WORLD);
  wait_for_default_stream();
}

/* Pencils of more than 4 MiB, for which the library would rather not keep a workspace. */
void test_work(void) {
  const cudecompDataType_t dtype = CUDECOMP_DOUBLE_COMPLEX;
  const cudecompGridDesc_t grid = create(config_for(LIST(127, 131, 97), 3, 2));
  const size_t work_bytes = transpose_work_bytes(grid, dtype);
  const size_t pencil_bytes = work_bytes / 2;
  char* work = allocate(grid, from_malloc, work_bytes + 48) + 48;
  char* field = allocate(grid, plain, work_bytes);
  char* plain_work = allocate(grid, plain, work_bytes);

  const size_t before = shared_bytes();
  Move move = {.dtype = dtype, .input = field, .output = field, .work = work};
  for (move.direction = 0; move.direction < 2; ++move.direction) check_transpose(grid, &move);
  check_halos(grid, 0, dtype, LIST(1, 1, 1), NULL, LIST(0, 0, 0), field, work);
  CHECK(shared_bytes() - before < pencil_bytes * 2); /* A workspace would be one for each rank. */

  const char* per_node = getenv("GRIDLOOM_RANKS_PER_NODE"); /* MPI between nodes does wait. */
  if (has_gpu() && (per_node == NULL || atoi(per_node) == 0)) only_enqueues(grid, field, work);

  /* Plain memory on one rank, from the first call on. */
  move.work = rank == 4 ? plain_work : work;
  check_transpose(grid, &move);
  /* And only later. On a GPU, all ranks must change together. */
  move.direction = 0;
  move.work = rank == 1 || has_gpu() ? plain_work : work;
  check_transpose(grid, &move);
  /* Unless the program has asked for a workspace. */
  setenv("GRIDLOOM_CUDECOMP_OWN_WORKSPACE", "1", 1);
  move.direction = 3;
  for (int call = 0; call < 2; ++call) {
    move.work = call == 1 && rank == 1 ? plain_work : work;
    check_transpose(grid, &move);
  }
  unsetenv("GRIDLOOM_CUDECOMP_OWN_WORKSPACE");
}

static void transpose_once(cudecompGridDesc_t grid, char* field, char* work) {
  cudecompTransposeXToY(handle, grid, field, field, work, CUDECOMP_FLOAT, NULL, NULL, NULL, NULL,
                        0);
}

/* For a script, which looks for the count of calls. */
void test_report(void) {
  const cudecompGridDesc_t grid = create(config_for(LIST(8, 9, 10), 2, 3));
  char* memory = allocate(grid, from_malloc, 8192);
  for (int call = 0; call < 7; ++call) transpose_once(grid, memory, memory + 4096);
  wait_for_default_stream();
  OK(cudecompGridDescDestroy(handle, grid));
}

/* For a script. One rank misses a call, and the others neither check its result nor make another.
 */
void test_timeout(void) {
  const cudecompGridDesc_t grid = create(config_for(LIST(8, 9, 10), 2, 3));
  char* memory = allocate(grid, from_malloc, 8192);
  transpose_once(grid, memory, memory + 4096);
  if (rank != 3) transpose_once(grid, memory, memory + 4096);
  wait_for_default_stream();
  sleep(30);
  puts("the job survived");
}
