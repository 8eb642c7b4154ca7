/* The structs, the constants, and what is refused. */
#include <string.h>

#include "harness.h"

_Static_assert(sizeof(Config) == 104 && offsetof(Config, halo_comm_backend) == 96, "");
_Static_assert(sizeof(Options) == 320 && offsetof(Options, halo_axis) == 300, "");
_Static_assert(sizeof(Pencil) == 96 && offsetof(Pencil, size) == 88, "");
_Static_assert(10000 * CUDECOMP_MAJOR + 100 * CUDECOMP_MINOR + CUDECOMP_PATCH == 700, "");
_Static_assert(CUDECOMP_RESULT_NVML_ERROR == 9 && CUDECOMP_RANK_ORDER_COL_MAJOR == 2, "");

static void defaults(void) {
  Config config;
  memset(&config, 0x55, sizeof config);
  OK(cudecompGridDescConfigSetDefaults(&config));
  CHECK(config.struct_size == 104 && config.magic == 0x434f4e46 && config.version == 1);
  CHECK(same(config.gdims_dist, LIST(0, 0, 0)) && config.pdims[0] == 0 && config.rank_order == 0);
  CHECK(config.transpose_comm_backend == 1 && config.halo_comm_backend == 1);
  CHECK(same(config.transpose_mem_order[2], LIST(-1, -1, -1)));
  CHECK(!config.transpose_axis_contiguous[1]);

  const Options options = default_options();
  CHECK(options.struct_size == 320 && options.magic == 0x4155544f && options.version == 1);
  CHECK(options.n_warmup_trials == 3 && options.n_trials == 5 && options.dtype == -2);
  CHECK(options.allow_uneven_decompositions && options.transpose_op_weights[3] == 1);
  CHECK(options.skip_threshold == 0 && !options.autotune_halo_backend && options.grid_mode == 0);
}

static void texts_and_sizes(void) {
  const char* transposes[] = {"ERROR",
                              "MPI_P2P",
                              "MPI_P2P (pipelined)",
                              "MPI_A2A",
                              "NCCL",
                              "NCCL (pipelined)",
                              "NVSHMEM",
                              "NVSHMEM (pipelined)",
                              "NVSHMEM_SM",
                              "ERROR"};
  const char* halos[] = {"ERROR", "MPI", "MPI (blocking)", "NCCL", "NVSHMEM", "NVSHMEM (blocking)",
                         "ERROR"};
  for (int b = 0; b < 10; ++b)
    CHECK(!strcmp(cudecompTransposeCommBackendToString(b), transposes[b]));
  for (int b = 0; b < 7; ++b) CHECK(!strcmp(cudecompHaloCommBackendToString(b), halos[b]));
  CHECK(size_of(-1) == 4 && size_of(-2) == 8 && size_of(-3) == 8 && size_of(-4) == 16);
  int64_t bytes = 0;
  INVALID(cudecompGetDataTypeSize(0, &bytes));
  INVALID(cudecompGetDataTypeSize(CUDECOMP_FLOAT, NULL));
}

#define REFUSED(change)                                            \
  do {                                                             \
    Config config = config_for(LIST(8, 9, 10), 2, 3);              \
    change;                                                        \
    INVALID(cudecompGridDescCreate(handle, &grid, &config, NULL)); \
  } while (0)

static void wrong_configs(void) {
  cudecompGridDesc_t grid = NULL;
  REFUSED(config.magic = 0);
  REFUSED(config.gdims[1] = 0);
  REFUSED(config.pdims[0] = 3);
  REFUSED(config.pdims[0] = 0);
  REFUSED((config.pdims[0] = -2, config.pdims[1] = -3));
  REFUSED(config.pdims[0] = config.pdims[1] = 0);
  REFUSED(set(config.gdims_dist, LIST(8, 10, 10)));
  REFUSED(set(config.transpose_mem_order[0], LIST(0, 1, 2)));
  REFUSED(memset(config.transpose_mem_order, 0, sizeof config.transpose_mem_order));
  REFUSED(config.transpose_comm_backend = 0);
  REFUSED(config.halo_comm_backend = 6);
  REFUSED(config.rank_order = 3);
  /* One rank's mistake is an error on all. */
  REFUSED(config.gdims[0] = rank == 4 ? -1 : 8);
  REFUSED(config.gdims[0] = rank == 4 ? 9 : 8);
  REFUSED(config.transpose_comm_backend = rank == 1 ? 4 : 1);

  Config config = config_for(LIST(8, 9, 10), 2, 3);
  const Options unprepared = {0};
  INVALID(cudecompGridDescCreate(handle, &grid, &config, &unprepared));
  INVALID(cudecompGridDescCreate(handle, &grid, NULL, NULL));
  INVALID(cudecompGridDescCreate(handle, NULL, &config, NULL));
  INVALID(cudecompGridDescCreate(NULL, &grid, &config, NULL));
  CHECK(grid == NULL);
}

static void versioned_functions(void) {
  Config config;
  Options options;
  Pencil pencil;
  cudecompGridDesc_t grid = NULL;
  INVALID(cudecompGridDescConfigSetDefaultsVersioned(&config, 96, 1));
  INVALID(cudecompGridDescConfigSetDefaultsVersioned(&config, 104, 2));
  OK(cudecompGridDescConfigSetDefaultsVersioned(&config, 104, 1));
  INVALID(cudecompGridDescAutotuneOptionsSetDefaultsVersioned(&options, 328, 1));
  INVALID(cudecompGridDescAutotuneOptionsSetDefaultsVersioned(&options, 320, 0));
  OK(cudecompGridDescAutotuneOptionsSetDefaultsVersioned(&options, 320, 1));
  CHECK(config.magic == 0x434f4e46 && options.n_trials == 5);

  set(config.gdims, LIST(8, 9, 10));
  config.pdims[0] = 2;
  config.pdims[1] = 3;
  INVALID(
      cudecompGridDescCreateVersioned(handle, &grid, &config, 104, 1 + (rank == 4), NULL, 0, 0));
  INVALID(cudecompGridDescCreateVersioned(handle, &grid, &config, 104, 1, &options, 0, 0));
  INVALID(cudecompGridDescCreateVersioned(handle, &grid, &config, 104, 1, NULL, 8, 1));
  OK(cudecompGridDescCreateVersioned(handle, &grid, &config, 104, 1, &options, 320, 1));
  OK(cudecompGridDescCreateVersioned(handle, &grid, &config, 104, 1, NULL, 0, 0));

  Config kept = {0};
  INVALID(cudecompGetGridDescConfigVersioned(handle, grid, &kept, 8, 1));
  CHECK(kept.magic == 0);
  OK(cudecompGetGridDescConfigVersioned(handle, grid, &kept, 104, 1));
  CHECK(same(kept.gdims, LIST(8, 9, 10)));
  INVALID(cudecompGetPencilInfoVersioned(handle, grid, &pencil, 96, 2, 1, NULL, NULL));
  INVALID(cudecompGetPencilInfoVersioned(handle, grid, &pencil, -96, 1, 1, NULL, NULL));
  OK(cudecompGetPencilInfoVersioned(handle, grid, &pencil, 96, 1, 1, LIST(0, 1, 0), LIST(0, 2, 0)));
  CHECK(pencil.shape[0] == 4 && pencil.shape[1] == 13);
}

static void wrong_calls(void) {
  const cudecompGridDesc_t grid = create(config_for(LIST(8, 9, 10), 2, 3));
  Pencil pencil;
  int64_t elements = 0;
  int32_t neighbour = 0;
  void* buffer = NULL;
  INVALID(cudecompGetPencilInfo(handle, grid, &pencil, 3, NULL, NULL));
  INVALID(cudecompGetPencilInfo(handle, grid, &pencil, 0, LIST(0, -1, 0), NULL));
  INVALID(cudecompGetPencilInfo(handle, grid, &pencil, 0, NULL, LIST(0, 0, -1)));
  INVALID(cudecompGetPencilInfo(handle, grid, &pencil, 0, LIST(1 << 30, 0, 0), NULL));
  INVALID(cudecompGetPencilInfo(handle, grid, &pencil, 0, NULL, LIST(1 << 30, 1 << 30, 1 << 30)));
  INVALID(cudecompGetHaloWorkspaceSize(handle, grid, 0, NULL, &elements));
  INVALID(cudecompGetShiftedRank(handle, grid, 0, 3, 1, false, &neighbour));
  INVALID(cudecompMalloc(handle, grid, &buffer, rank == 2 ? 0 : 64));
  INVALID(cudecompMalloc(handle, grid, &buffer, (size_t)-1));
  INVALID(cudecompFree(handle, grid, &elements));
  OK(cudecompFree(handle, grid, NULL));

  char* a = allocate(grid, from_malloc, 8192);
  char* b = allocate(grid, from_malloc, 8192);
  char* work = allocate(grid, from_malloc, 8192);
  const cudecompDataType_t type = CUDECOMP_DOUBLE;
  INVALID(cudecompTransposeXToY(handle, grid, NULL, b, work, type, NULL, NULL, NULL, NULL, 0));
  INVALID(cudecompTransposeYToZ(handle, grid, a, NULL, work, type, NULL, NULL, NULL, NULL, 0));
  INVALID(cudecompTransposeZToY(handle, grid, a, b, NULL, type, NULL, NULL, NULL, NULL, 0));
  INVALID(cudecompTransposeYToX(handle, grid, a, b, work, 0, NULL, NULL, NULL, NULL, 0));
  INVALID(cudecompUpdateHalosX(handle, grid, a, work, type, LIST(1, 1, 1), NULL, 3, NULL, 0));
  INVALID(cudecompUpdateHalosY(handle, grid, NULL, work, type, LIST(1, 1, 1), NULL, 0, NULL, 0));
  INVALID(cudecompUpdateHalosZ(handle, grid, a, NULL, type, LIST(1, 1, 1), NULL, 0, NULL, 0));
  INVALID(cudecompUpdateHalosX(handle, grid, a, work, type, NULL, NULL, 0, NULL, 0));
  INVALID(cudecompUpdateHalosX(handle, grid, a, work, type, LIST(1, 1 + rank % 2, 1), NULL, 1, NULL,
                               0));
  OK(cudecompUpdateHalosX(handle, grid, NULL, NULL, type, LIST(0, 0, 0), NULL, 7, NULL, 0));

  /* A field that runs off its buffer, or partly overlaps the other. Good calls work afterwards. */
  INVALID(cudecompTransposeXToY(handle, grid, a, b + 8184, work, type, NULL, NULL, NULL, NULL, 0));
  INVALID(cudecompTransposeXToY(handle, grid, a, a + 8, work, type, NULL, NULL, NULL, NULL, 0));
  check_transpose(grid, &(Move){.dtype = type, .input = a, .output = b, .work = work});
}

static void lifetimes(void) {
  const cudecompGridDesc_t first = create(config_for(LIST(8, 9, 10), 2, 3));
  const cudecompGridDesc_t second = create(config_for(LIST(7, 6, 5), 3, 2));
  char* field = allocate(first, from_malloc, 4096 + 64 * rank);
  char* work = allocate(first, from_malloc, 4096);
  const Move move = {.dtype = CUDECOMP_FLOAT, .input = field, .output = field, .work = work};
  int64_t elements = 0;
  OK(cudecompGridDescDestroy(handle, first));
  CHECK(create(config_for(LIST(8, 9, 10), 2, 3)) != first);
  INVALID(cudecompGetTransposeWorkspaceSize(handle, first, &elements));
  check_transpose(second, &move);

  /* Another handle, on half of the ranks, whose communicator the program frees at once. */
  const cudecompHandle_t whole = handle;
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);
  OK(cudecompInit_F(&handle, MPI_Comm_c2f(half)));
  MPI_Comm_free(&half);
  INVALID(cudecompGetTransposeWorkspaceSize(handle, second, &elements));
  check_transpose(create(config_for(LIST(5, 6, 7), 3, 1)), &move);
  OK(cudecompFinalize(handle));
  INVALID(cudecompFinalize(handle));
  INVALID(cudecompInit(&handle, MPI_COMM_NULL));
  handle = whole;

  check_transpose(second, &move);
  OK(cudecompFree(handle, second, field));
  INVALID(cudecompFree(handle, second, field));
}

void test_interface(void) {
  defaults();
  texts_and_sizes();
  wrong_configs();
  versioned_functions();
  wrong_calls();
  lifetimes();
}
