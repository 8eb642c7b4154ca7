// Contexts. This is a part of <gridloom/gridloom.h>.
#ifndef GRIDLOOM_C_CONTEXT_H
#define GRIDLOOM_C_CONTEXT_H

#include <mpi.h>

#include <gridloom/c/common.h>

#ifdef __cplusplus
extern "C" {
#endif

/// A set of ranks and one kind of memory. One thread uses it at a time.
typedef struct gridloom_context gridloom_context;

/// A cudaStream_t or a hipStream_t, or null for the default stream. Host contexts ignore it.
typedef void* gridloom_stream;

enum { GRIDLOOM_MEMORY_HOST, GRIDLOOM_MEMORY_DEVICE };
enum {
  GRIDLOOM_TRANSPORT_AUTO = 1,
  GRIDLOOM_TRANSPORT_MPI,
  GRIDLOOM_TRANSPORT_UCX,
  GRIDLOOM_TRANSPORT_NVSHMEM,
  GRIDLOOM_TRANSPORT_NCCL
};
enum { GRIDLOOM_SYNC_SIGNAL = 1, GRIDLOOM_SYNC_BARRIER };
enum { GRIDLOOM_FLUSH_AUTO = 1, GRIDLOOM_FLUSH_ALWAYS, GRIDLOOM_FLUSH_NEVER };
enum {
  GRIDLOOM_MPI_BUFFERS_AUTO = 1,
  GRIDLOOM_MPI_BUFFERS_PINNED,
  GRIDLOOM_MPI_BUFFERS_DEVICE,
  GRIDLOOM_MPI_BUFFERS_IN_PLACE
};

/// Except for `memory`, a field that is 0 takes the environment variable of its name, and then the
/// default.
typedef struct gridloom_context_options {
  size_t size;
  int memory;
  int transport;
  int sync;
  int flush;
  int ranks_per_node;
  int threads;
  int shared_keys;
  int report;
  int64_t chunk_bytes;
  double timeout;  ///< In seconds. GRIDLOOM_ZERO is no limit.
  int mpi_buffers;
  int huge_pages;  ///< 1 is on, and GRIDLOOM_ZERO is off.
} gridloom_context_options;

typedef struct gridloom_context_info {
  size_t size;
  int rank;
  int ranks;
  int memory;
  int transport;
  int sync;
  int ranks_per_node;
  int64_t workspace_bytes;  ///< Of the workspace that the context's plans share.
} gridloom_context_info;

/// Collective. Works on a private duplicate of `comm`. A device context binds to the current GPU.
GRIDLOOM_C_API gridloom_status gridloom_context_create(MPI_Comm comm,
                                                       const gridloom_context_options* options,
                                                       gridloom_context** context);
GRIDLOOM_C_API gridloom_status gridloom_context_get_info(const gridloom_context* context,
                                                         gridloom_context_info* info);

/// Advances the exchanges that this thread has started, without waiting.
GRIDLOOM_C_API gridloom_status gridloom_context_progress(const gridloom_context* context);

/// Waits for `stream`, and returns the error of any plan that failed on the GPU meanwhile.
GRIDLOOM_C_API gridloom_status gridloom_context_synchronize(const gridloom_context* context,
                                                            gridloom_stream stream);

/// Collective, and optional. Releases now what all ranks have destroyed. Afterwards the context
/// makes nothing and its plans refuse to run.
GRIDLOOM_C_API gridloom_status gridloom_context_close(gridloom_context* context);
GRIDLOOM_C_API void gridloom_context_destroy(gridloom_context* context);

#ifdef __cplusplus
}
#endif

#endif
