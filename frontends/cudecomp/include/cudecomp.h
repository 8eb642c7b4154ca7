/* The interface of cuDecomp 0.7, on Gridloom. Gridloom's page docs/cudecomp.md lists what differs.
 *
 * Axes count from 0. Lists of three are by global axis, unless they are said to be in memory order.
 * Every error also prints a line to standard error. */
#ifndef CUDECOMP_H
#define CUDECOMP_H

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "cudecomp_version.h"

#if defined(__has_include)
#if __has_include(<cuda_runtime.h>)
#include <cuda_runtime.h>
#endif
#endif
#ifndef CUDART_VERSION
typedef struct CUstream_st* cudaStream_t;
#endif

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)
/* NOLINTBEGIN(readability-identifier-naming) */

typedef struct cudecompHandle* cudecompHandle_t;
typedef struct cudecompGridDesc* cudecompGridDesc_t;

typedef enum {
  CUDECOMP_TRANSPOSE_COMM_MPI_P2P = 1,
  CUDECOMP_TRANSPOSE_COMM_MPI_P2P_PL,
  CUDECOMP_TRANSPOSE_COMM_MPI_A2A,
  CUDECOMP_TRANSPOSE_COMM_NCCL,
  CUDECOMP_TRANSPOSE_COMM_NCCL_PL,
  CUDECOMP_TRANSPOSE_COMM_NVSHMEM,
  CUDECOMP_TRANSPOSE_COMM_NVSHMEM_PL,
  CUDECOMP_TRANSPOSE_COMM_NVSHMEM_SM
} cudecompTransposeCommBackend_t;

typedef enum {
  CUDECOMP_HALO_COMM_MPI = 1,
  CUDECOMP_HALO_COMM_MPI_BLOCKING,
  CUDECOMP_HALO_COMM_NCCL,
  CUDECOMP_HALO_COMM_NVSHMEM,
  CUDECOMP_HALO_COMM_NVSHMEM_BLOCKING
} cudecompHaloCommBackend_t;

typedef enum {
  CUDECOMP_FLOAT = -1,
  CUDECOMP_DOUBLE = -2,
  CUDECOMP_FLOAT_COMPLEX = -3,
  CUDECOMP_DOUBLE_COMPLEX = -4
} cudecompDataType_t;

typedef enum {
  CUDECOMP_AUTOTUNE_GRID_TRANSPOSE,
  CUDECOMP_AUTOTUNE_GRID_HALO
} cudecompAutotuneGridMode_t;

typedef enum {
  CUDECOMP_RANK_ORDER_DEFAULT,
  CUDECOMP_RANK_ORDER_ROW_MAJOR,
  CUDECOMP_RANK_ORDER_COL_MAJOR
} cudecompRankOrder_t;

typedef enum {
  CUDECOMP_RESULT_SUCCESS,
  CUDECOMP_RESULT_INVALID_USAGE,
  CUDECOMP_RESULT_NOT_SUPPORTED,
  CUDECOMP_RESULT_INTERNAL_ERROR,
  CUDECOMP_RESULT_CUDA_ERROR,
  CUDECOMP_RESULT_CUTENSOR_ERROR,
  CUDECOMP_RESULT_MPI_ERROR,
  CUDECOMP_RESULT_NCCL_ERROR,
  CUDECOMP_RESULT_NVSHMEM_ERROR,
  CUDECOMP_RESULT_NVML_ERROR
} cudecompResult_t;

/* The library sets the first three fields of each struct. */
#define CUDECOMP_GRID_DESC_CONFIG_MAGIC 0x434f4e46
#define CUDECOMP_GRID_DESC_CONFIG_VERSION 1
#define CUDECOMP_GRID_DESC_AUTOTUNE_OPTIONS_MAGIC 0x4155544f
#define CUDECOMP_GRID_DESC_AUTOTUNE_OPTIONS_VERSION 1
#define CUDECOMP_PENCIL_INFO_MAGIC 0x50494e46
#define CUDECOMP_PENCIL_INFO_VERSION 1

/* Start from cudecompGridDescConfigSetDefaults. */
typedef struct {
  int64_t struct_size;
  int32_t magic;
  int32_t version;

  int32_t gdims[3];
  /* If none is 0, these are split in place of gdims. The last owner takes the surplus. */
  int32_t gdims_dist[3];
  /* The process grid, or two zeros to have it tuned. */
  int32_t pdims[2];
  cudecompRankOrder_t rank_order;
  cudecompTransposeCommBackend_t transpose_comm_backend;
  /* Gives pencil a the memory order (a, a + 1, a + 2), modulo 3. */
  bool transpose_axis_contiguous[3];
  /* Each pencil's axes, fastest first. Unless all are negative, it overrides the field above. */
  int32_t transpose_mem_order[3][3];
  cudecompHaloCommBackend_t halo_comm_backend;
} cudecompGridDescConfig_t;

/* Start from cudecompGridDescAutotuneOptionsSetDefaults. Lists of four run XY, YZ, ZY, YX. */
typedef struct {
  int64_t struct_size;
  int32_t magic;
  int32_t version;

  int32_t n_warmup_trials;
  int32_t n_trials;
  /* Which operation picks the process grid. */
  cudecompAutotuneGridMode_t grid_mode;
  cudecompDataType_t dtype;
  bool allow_uneven_decompositions;
  bool disable_mpi_backends;
  bool disable_nccl_backends;
  bool disable_nvshmem_backends;
  /* Drops a candidate if this times its first trial exceeds the best so far. */
  double skip_threshold;

  bool autotune_transpose_backend;
  bool transpose_use_inplace_buffers[4];
  double transpose_op_weights[4];
  int32_t transpose_input_halo_extents[4][3];
  int32_t transpose_output_halo_extents[4][3];
  int32_t transpose_input_padding[4][3];
  int32_t transpose_output_padding[4][3];

  bool autotune_halo_backend;
  int32_t halo_extents[3];
  bool halo_periods[3];
  int32_t halo_axis;
  int32_t halo_padding[3];
} cudecompGridDescAutotuneOptions_t;

typedef struct {
  int64_t struct_size;
  int32_t magic;
  int32_t version;

  /* In memory order. The shape counts halos and padding; lo and hi are owned cells, inclusive. */
  int32_t shape[3];
  int32_t lo[3];
  int32_t hi[3];
  int32_t order[3];
  int32_t halo_extents[3];
  int32_t padding[3];
  int64_t size;
} cudecompPencilInfo_t;

/* Collective. */
cudecompResult_t cudecompInit(cudecompHandle_t* handle, MPI_Comm mpi_comm);
cudecompResult_t cudecompInit_F(cudecompHandle_t* handle, MPI_Fint mpi_comm);
cudecompResult_t cudecompFinalize(cudecompHandle_t handle);

cudecompResult_t cudecompGridDescConfigSetDefaults(cudecompGridDescConfig_t* config);
cudecompResult_t cudecompGridDescAutotuneOptionsSetDefaults(
    cudecompGridDescAutotuneOptions_t* options);

/* Collective. Writes what it has tuned back to config. The options may be null. */
cudecompResult_t cudecompGridDescCreate(cudecompHandle_t handle, cudecompGridDesc_t* grid_desc,
                                        cudecompGridDescConfig_t* config,
                                        const cudecompGridDescAutotuneOptions_t* options);
cudecompResult_t cudecompGridDescDestroy(cudecompHandle_t handle, cudecompGridDesc_t grid_desc);
cudecompResult_t cudecompGetGridDescConfig(cudecompHandle_t handle, cudecompGridDesc_t grid_desc,
                                           cudecompGridDescConfig_t* config);

/* Null halo extents or padding mean none. */
cudecompResult_t cudecompGetPencilInfo(cudecompHandle_t handle, cudecompGridDesc_t grid_desc,
                                       cudecompPencilInfo_t* pencil_info, int32_t axis,
                                       const int32_t halo_extents[], const int32_t padding[]);

/* The five functions that take structs, given the size and the version of each struct as the caller
 * was compiled with them. Any that the library does not know is INVALID_USAGE. Null options take 0
 * and 0. */
cudecompResult_t cudecompGridDescConfigSetDefaultsVersioned(cudecompGridDescConfig_t* config,
                                                            int64_t size, int32_t version);
cudecompResult_t cudecompGridDescAutotuneOptionsSetDefaultsVersioned(
    cudecompGridDescAutotuneOptions_t* options, int64_t size, int32_t version);
cudecompResult_t cudecompGridDescCreateVersioned(cudecompHandle_t handle,
                                                 cudecompGridDesc_t* grid_desc,
                                                 cudecompGridDescConfig_t* config,
                                                 int64_t config_size, int32_t config_version,
                                                 const cudecompGridDescAutotuneOptions_t* options,
                                                 int64_t options_size, int32_t options_version);
cudecompResult_t cudecompGetGridDescConfigVersioned(cudecompHandle_t handle,
                                                    cudecompGridDesc_t grid_desc,
                                                    cudecompGridDescConfig_t* config, int64_t size,
                                                    int32_t version);
cudecompResult_t cudecompGetPencilInfoVersioned(cudecompHandle_t handle,
                                                cudecompGridDesc_t grid_desc,
                                                cudecompPencilInfo_t* pencil_info, int64_t size,
                                                int32_t version, int32_t axis,
                                                const int32_t halo_extents[],
                                                const int32_t padding[]);

/* The rank that lies that far along dim among the pencils of axis, or -1 past a wall. */
cudecompResult_t cudecompGetShiftedRank(cudecompHandle_t handle, cudecompGridDesc_t grid_desc,
                                        int32_t axis, int32_t dim, int32_t displacement,
                                        bool periodic, int32_t* shifted_rank);

/* Workspaces are counted in elements, and their sizes are the same on all ranks. */
cudecompResult_t cudecompGetTransposeWorkspaceSize(cudecompHandle_t handle,
                                                   cudecompGridDesc_t grid_desc,
                                                   int64_t* workspace_size);
cudecompResult_t cudecompGetHaloWorkspaceSize(cudecompHandle_t handle, cudecompGridDesc_t grid_desc,
                                              int32_t axis, const int32_t halo_extents[],
                                              int64_t* workspace_size);
cudecompResult_t cudecompGetDataTypeSize(cudecompDataType_t dtype, int64_t* dtype_size);

/* Collective; the size may differ between ranks. Peers write straight into this memory, so fields
 * are fastest here too. It outlives the descriptor, and any descriptor may free it. */
cudecompResult_t cudecompMalloc(cudecompHandle_t handle, cudecompGridDesc_t grid_desc,
                                void** buffer, size_t buffer_size_bytes);
cudecompResult_t cudecompFree(cudecompHandle_t handle, cudecompGridDesc_t grid_desc, void* buffer);

const char* cudecompTransposeCommBackendToString(cudecompTransposeCommBackend_t comm_backend);
const char* cudecompHaloCommBackendToString(cudecompHaloCommBackend_t comm_backend);

/* Collective. Equal pointers mean in place. Halo extents and padding are each rank's own affair,
 * and null means none. The library uses work only during the call, in stream order. */
cudecompResult_t cudecompTransposeXToY(cudecompHandle_t handle, cudecompGridDesc_t grid_desc,
                                       void* input, void* output, void* work,
                                       cudecompDataType_t dtype, const int32_t input_halo_extents[],
                                       const int32_t output_halo_extents[],
                                       const int32_t input_padding[],
                                       const int32_t output_padding[], cudaStream_t stream);
cudecompResult_t cudecompTransposeYToZ(cudecompHandle_t handle, cudecompGridDesc_t grid_desc,
                                       void* input, void* output, void* work,
                                       cudecompDataType_t dtype, const int32_t input_halo_extents[],
                                       const int32_t output_halo_extents[],
                                       const int32_t input_padding[],
                                       const int32_t output_padding[], cudaStream_t stream);
cudecompResult_t cudecompTransposeZToY(cudecompHandle_t handle, cudecompGridDesc_t grid_desc,
                                       void* input, void* output, void* work,
                                       cudecompDataType_t dtype, const int32_t input_halo_extents[],
                                       const int32_t output_halo_extents[],
                                       const int32_t input_padding[],
                                       const int32_t output_padding[], cudaStream_t stream);
cudecompResult_t cudecompTransposeYToX(cudecompHandle_t handle, cudecompGridDesc_t grid_desc,
                                       void* input, void* output, void* work,
                                       cudecompDataType_t dtype, const int32_t input_halo_extents[],
                                       const int32_t output_halo_extents[],
                                       const int32_t input_padding[],
                                       const int32_t output_padding[], cudaStream_t stream);

/* Collective. Fills both halos of dim, across the other two axes and their halos. All ranks pass
 * the same halo extents and periods. Null periods mean walls, and null padding none. */
cudecompResult_t cudecompUpdateHalosX(cudecompHandle_t handle, cudecompGridDesc_t grid_desc,
                                      void* input, void* work, cudecompDataType_t dtype,
                                      const int32_t halo_extents[], const bool halo_periods[],
                                      int32_t dim, const int32_t padding[], cudaStream_t stream);
cudecompResult_t cudecompUpdateHalosY(cudecompHandle_t handle, cudecompGridDesc_t grid_desc,
                                      void* input, void* work, cudecompDataType_t dtype,
                                      const int32_t halo_extents[], const bool halo_periods[],
                                      int32_t dim, const int32_t padding[], cudaStream_t stream);
cudecompResult_t cudecompUpdateHalosZ(cudecompHandle_t handle, cudecompGridDesc_t grid_desc,
                                      void* input, void* work, cudecompDataType_t dtype,
                                      const int32_t halo_extents[], const bool halo_periods[],
                                      int32_t dim, const int32_t padding[], cudaStream_t stream);

/* NOLINTEND(readability-identifier-naming) */
#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
