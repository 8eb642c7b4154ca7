// Gridloom for C99 and later. Link gridloom::c. FFTs are in <gridloom/gridloom_fft.h>.
//
// Axes count from 0, boxes are half-open, and sizes count elements. Lists have an entry for each
// global axis, and later entries are ignored.
//
// Every struct opens with its own size, which the caller sets: `{.size = sizeof options}`. In
// options, zero is each field's default, and a null pointer stands for all defaults. A struct from
// an older header lacks only defaults; one from a newer header is accepted unless it sets a field
// that this library does not have. Any other size, such as that of a pointer, is refused.
//
// A call marked collective fails on all ranks or on none, provided that its context is not null.
// Handles may be destroyed in any order, even after MPI_Finalize. Destroying never waits for a
// peer, and accepts null. A handle that has been destroyed is refused by every other call.
#ifndef GRIDLOOM_GRIDLOOM_H
#define GRIDLOOM_GRIDLOOM_H

#include <mpi.h>
#include <stddef.h>
#include <stdint.h>

#define GRIDLOOM_C_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

enum { GRIDLOOM_MAX_AXES = 5 };

/// Asks for 0, in a numeric option where 0 itself would ask for the default.
enum { GRIDLOOM_ZERO = -1 };

/// Element types, under NumPy's names: a GRIDLOOM_COMPLEX128 is two doubles.
enum {
  GRIDLOOM_BOOL = 1,
  GRIDLOOM_INT8,
  GRIDLOOM_INT16,
  GRIDLOOM_INT32,
  GRIDLOOM_INT64,
  GRIDLOOM_UINT8,
  GRIDLOOM_UINT16,
  GRIDLOOM_UINT32,
  GRIDLOOM_UINT64,
  GRIDLOOM_FLOAT16,
  GRIDLOOM_FLOAT32,
  GRIDLOOM_FLOAT64,
  GRIDLOOM_COMPLEX64,
  GRIDLOOM_COMPLEX128
};

// Errors

typedef int gridloom_status;
enum {
  GRIDLOOM_SUCCESS,
  GRIDLOOM_INVALID_ARGUMENT,  ///< An argument or a setting is wrong in itself.
  GRIDLOOM_MISMATCH,          ///< The ranks disagree about an argument that they must share.
  GRIDLOOM_INVALID_STATE,     ///< The call makes no sense now, such as finish without start.
  GRIDLOOM_UNSUPPORTED,       ///< This build, machine or transport cannot do it.
  GRIDLOOM_OUT_OF_MEMORY,
  GRIDLOOM_TIMEOUT,      ///< A peer did not answer in time.
  GRIDLOOM_PEER_FAILED,  ///< Another rank refused or abandoned the call.
  GRIDLOOM_SYSTEM_ERROR  ///< The operating system, MPI or the GPU runtime reported a failure.
};

/// The message of this thread's latest failure, valid until its next. Empty before the first.
GRIDLOOM_C_API const char* gridloom_last_error(void);

/// A few words, such as "invalid argument".
GRIDLOOM_C_API const char* gridloom_status_name(gridloom_status status);

/// "major.minor.patch".
GRIDLOOM_C_API const char* gridloom_version(void);

// Contexts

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

// Layouts

/// A process grid, from which come the layouts that keep one axis whole.
typedef struct gridloom_pencils gridloom_pencils;

/// Which box of a global array each rank owns, and how this rank's box lies in its memory.
typedef struct gridloom_layout gridloom_layout;

enum { GRIDLOOM_ROW_MAJOR, GRIDLOOM_COLUMN_MAJOR };

typedef struct gridloom_pencil_options {
  size_t size;
  int ranks[GRIDLOOM_MAX_AXES];  ///< One entry fewer than there are axes. If all 0, it is chosen.
  int rank_order;                ///< By rows, rank r sits at (r / ranks[1], r % ranks[1]).
} gridloom_pencil_options;

/// The order and the halo must be the same on all ranks.
typedef struct gridloom_layout_options {
  size_t size;
  int order[GRIDLOOM_MAX_AXES];  ///< Axes, fastest first. If all 0, it is {0, 1, ...}.
  int unused;
  int64_t halo[GRIDLOOM_MAX_AXES];     ///< Ghost cells on both sides of each axis.
  int64_t padding[GRIDLOOM_MAX_AXES];  ///< Unused elements at the high end of each axis.
} gridloom_layout_options;

typedef struct gridloom_layout_info {
  size_t size;
  int axes;
  int order[GRIDLOOM_MAX_AXES];
  int64_t extents[GRIDLOOM_MAX_AXES];  ///< Of the global array.
  int64_t lo[GRIDLOOM_MAX_AXES];       ///< This rank owns the cells g with lo <= g < hi.
  int64_t hi[GRIDLOOM_MAX_AXES];
  int64_t halo[GRIDLOOM_MAX_AXES];
  int64_t padding[GRIDLOOM_MAX_AXES];
  int64_t strides[GRIDLOOM_MAX_AXES];
  int64_t origin;  ///< Where the first owned cell lies.
  int64_t count;   ///< All elements, ghosts and padding too; 0 on a rank that owns nothing.
} gridloom_layout_info;

/// Collective. The other axes are split in rising order. Remainders go to the first ranks.
GRIDLOOM_C_API gridloom_status gridloom_pencils_create(const gridloom_context* context, int axes,
                                                       const int64_t* extents,
                                                       const gridloom_pencil_options* options,
                                                       gridloom_pencils** pencils);

/// Writes the process grid, which has one entry fewer than there are axes.
GRIDLOOM_C_API gridloom_status gridloom_pencils_get_ranks(const gridloom_pencils* pencils,
                                                          int* ranks);
GRIDLOOM_C_API void gridloom_pencils_destroy(gridloom_pencils* pencils);

/// Not collective. The pencils in which `axis` is whole.
GRIDLOOM_C_API gridloom_status gridloom_layout_along(const gridloom_pencils* pencils, int axis,
                                                     const gridloom_layout_options* options,
                                                     gridloom_layout** layout);

/// Collective. The slabs in which only `axis` is split.
GRIDLOOM_C_API gridloom_status gridloom_layout_across(const gridloom_context* context, int axes,
                                                      const int64_t* extents, int axis,
                                                      const gridloom_layout_options* options,
                                                      gridloom_layout** layout);

/// Collective. Each rank gives the box that it owns, which may be empty. Together the boxes must
/// cover every cell exactly once.
GRIDLOOM_C_API gridloom_status gridloom_layout_from_box(const gridloom_context* context, int axes,
                                                        const int64_t* extents, const int64_t* lo,
                                                        const int64_t* hi,
                                                        const gridloom_layout_options* options,
                                                        gridloom_layout** layout);

/// Not collective. The boxes of `other`, stored another way.
GRIDLOOM_C_API gridloom_status gridloom_layout_like(const gridloom_layout* other,
                                                    const gridloom_layout_options* options,
                                                    gridloom_layout** layout);

/// Not collective. Other extents with the cuts and the storage of `other`, such as those of the
/// faces between its cells. On each axis, the box that holds the last cell takes the difference.
GRIDLOOM_C_API gridloom_status gridloom_layout_resized(const gridloom_layout* other,
                                                       const int64_t* extents,
                                                       gridloom_layout** layout);

GRIDLOOM_C_API gridloom_status gridloom_layout_get_info(const gridloom_layout* layout,
                                                        gridloom_layout_info* info);

/// Writes the box that any rank owns.
GRIDLOOM_C_API gridloom_status gridloom_layout_get_box(const gridloom_layout* layout, int rank,
                                                       int64_t* lo, int64_t* hi);
GRIDLOOM_C_API void gridloom_layout_destroy(gridloom_layout* layout);

/// Where a global cell, owned or ghost, lies in this rank's memory.
static inline int64_t gridloom_index(const gridloom_layout_info* info, const int64_t* cell) {
  int64_t at = info->origin;
  for (int a = 0; a < info->axes; ++a) at += (cell[a] - info->lo[a]) * info->strides[a];
  return at;
}

// Arrays

/// Collective. Zeroed symmetric memory of the context's kind, aligned to 256 bytes, which peers
/// write straight into. The count may differ between ranks. Even for 0, the address is not null.
GRIDLOOM_C_API gridloom_status gridloom_allocate(const gridloom_context* context, int64_t count,
                                                 int64_t element_bytes, void** array);

/// Not collective. Accepts null, and refuses any other address that `gridloom_allocate` did not
/// give.
GRIDLOOM_C_API gridloom_status gridloom_free(void* array);

/// These copy a whole array of `count` elements, after the work in `stream`, and wait until done.
GRIDLOOM_C_API gridloom_status gridloom_copy_from_host(void* array, const void* host, int64_t count,
                                                       gridloom_stream stream);
GRIDLOOM_C_API gridloom_status gridloom_copy_to_host(const void* array, void* host, int64_t count,
                                                     gridloom_stream stream);

// Transposes and halo exchanges
//
// All ranks start their plans in the same order, and a plan has one call in flight. A count is the
// number of elements that each buffer holds. Any memory of the context's kind will do. On the host
// `run` returns when its output is complete, and on a GPU it is enqueued in `stream`. A refusal or
// a timeout fails the plan for good, and the peers get an error that names the rank.

/// A transpose or a halo exchange.
typedef struct gridloom_plan gridloom_plan;

/// Where data lands when a call is in place or ends in the caller's own memory. Calls that share a
/// workspace take turns, so give a plan its own to let it overlap with others.
typedef struct gridloom_workspace gridloom_workspace;

typedef struct gridloom_transpose_options {
  size_t size;
  const gridloom_workspace* workspace;  ///< Takes the place of the context's.
  int symmetric_only;  ///< Needs no workspace, and refuses the calls that would use one.
  int fields;          ///< This many, at most 16, always share one round of signals.
} gridloom_transpose_options;

enum { GRIDLOOM_SIDE_BOTH, GRIDLOOM_SIDE_LOW, GRIDLOOM_SIDE_HIGH };

/// How the ghosts beyond a wall are filled, shown for the cells `a b c` behind a low wall.
enum {
  GRIDLOOM_WALL_NONE,           ///< They are left alone.
  GRIDLOOM_WALL_ZERO,           ///< `0 0 | a b c`
  GRIDLOOM_WALL_SYMMETRIC,      ///< `b a | a b c`
  GRIDLOOM_WALL_ANTISYMMETRIC,  ///< `-b -a | a b c`
  GRIDLOOM_WALL_REFLECT,        ///< `c b | a b c`, where `a` lies on the wall.
  GRIDLOOM_WALL_ANTIREFLECT     ///< `2a-c 2a-b | a b c`, likewise.
};

typedef struct gridloom_halo_options {
  size_t size;
  const gridloom_workspace* workspace;  ///< These three are as for a transpose.
  int symmetric_only;
  int fields;
  int periodic[GRIDLOOM_MAX_AXES];  ///< Otherwise, the axis ends at walls.
  int skip[GRIDLOOM_MAX_AXES];      ///< Does not exchange along these axes.
  int sides[GRIDLOOM_MAX_AXES];     ///< The ghosts to fill.
  int faces_only;                   ///< Leaves edges and corners alone.
  int span_ghosts;                  ///< Extends each block over the ghosts of the skipped axes.
  int unused;
  int width[GRIDLOOM_MAX_AXES];     ///< The layers to fill. The default is all that are stored.
  int walls[GRIDLOOM_MAX_AXES][2];  ///< The rules at the low and the high end.
  int type;  ///< Of the elements of `gridloom_halo_create`. Rules that change signs need it.
} gridloom_halo_options;

/// One of several unlike fields. It needs its `type`, its `element_bytes` or both.
typedef struct gridloom_halo_field {
  size_t size;
  const gridloom_layout* layout;
  int64_t element_bytes;
  int type;
  int unused;
  int walls[GRIDLOOM_MAX_AXES][2];  ///< Where these are 0, the options' rules hold.
} gridloom_halo_field;

/// What a plan does on this rank.
typedef struct gridloom_plan_info {
  size_t size;
  int direct_peers;      ///< Other ranks that it reaches through mapped memory.
  int network_peers;     ///< Other ranks that it reaches through the transport.
  int fields_per_round;  ///< How many fields share one round of signals.
  int unused;
  int64_t sent_bytes;  ///< Per field, this rank's own block included.
  int64_t workspace_bytes;
  int64_t staging_bytes;
  const char* description;  ///< A line for each block. It lives as long as the plan.
} gridloom_plan_info;

/// Collective.
GRIDLOOM_C_API gridloom_status gridloom_workspace_create(const gridloom_context* context,
                                                         gridloom_workspace** workspace);
GRIDLOOM_C_API void gridloom_workspace_destroy(gridloom_workspace* workspace);

/// Collective. Moves an array from one layout to any other, and writes owned cells only.
GRIDLOOM_C_API gridloom_status gridloom_transpose_create(
    const gridloom_context* context, const gridloom_layout* from, const gridloom_layout* to,
    int64_t element_bytes, const gridloom_transpose_options* options, gridloom_plan** plan);

/// `in == out` is in place, which needs the larger of the two sizes and does not keep ghosts.
GRIDLOOM_C_API gridloom_status gridloom_transpose_run(gridloom_plan* plan, const void* in,
                                                      int64_t in_count, void* out,
                                                      int64_t out_count, gridloom_stream stream);

/// Several fields at once. All ranks pass the same number.
GRIDLOOM_C_API gridloom_status gridloom_transpose_run_fields(gridloom_plan* plan, int fields,
                                                             const void* const* in,
                                                             int64_t in_count, void* const* out,
                                                             int64_t out_count,
                                                             gridloom_stream stream);

/// These begin the call. Until it is finished, do not write `in` and do not touch the owned cells
/// of `out`.
GRIDLOOM_C_API gridloom_status gridloom_transpose_start(gridloom_plan* plan, const void* in,
                                                        int64_t in_count, void* out,
                                                        int64_t out_count, gridloom_stream stream);
GRIDLOOM_C_API gridloom_status gridloom_transpose_start_fields(gridloom_plan* plan, int fields,
                                                               const void* const* in,
                                                               int64_t in_count, void* const* out,
                                                               int64_t out_count,
                                                               gridloom_stream stream);

/// Collective. Fills the ghost cells of a layout from the ranks that own them.
GRIDLOOM_C_API gridloom_status gridloom_halo_create(const gridloom_context* context,
                                                    const gridloom_layout* layout,
                                                    int64_t element_bytes,
                                                    const gridloom_halo_options* options,
                                                    gridloom_plan** plan);
GRIDLOOM_C_API gridloom_status gridloom_halo_run(gridloom_plan* plan, void* data, int64_t count,
                                                 gridloom_stream stream);
GRIDLOOM_C_API gridloom_status gridloom_halo_run_fields(gridloom_plan* plan, int fields,
                                                        void* const* data, int64_t count,
                                                        gridloom_stream stream);

/// These begin the call. Until it is finished, do not touch the ghosts and do not write the cells
/// that neighbours need.
GRIDLOOM_C_API gridloom_status gridloom_halo_start(gridloom_plan* plan, void* data, int64_t count,
                                                   gridloom_stream stream);
GRIDLOOM_C_API gridloom_status gridloom_halo_start_fields(gridloom_plan* plan, int fields,
                                                          void* const* data, int64_t count,
                                                          gridloom_stream stream);

/// Collective. The adjoint of a halo exchange, which is run and started by the same functions. It
/// adds each ghost that the exchange would fill to the cell that it would be filled from, and
/// zeroes the ghost. It refuses `span_ghosts`, `walls` and `symmetric_only`.
GRIDLOOM_C_API gridloom_status gridloom_halo_sum_create(const gridloom_context* context,
                                                        const gridloom_layout* layout, int type,
                                                        const gridloom_halo_options* options,
                                                        gridloom_plan** plan);

/// Collective. A halo exchange of unlike fields, up to 16 of which share their messages. Their
/// layouts must come from one, through `gridloom_layout_like` and `gridloom_layout_resized`.
GRIDLOOM_C_API gridloom_status gridloom_mixed_halo_create(const gridloom_context* context,
                                                          int fields,
                                                          const gridloom_halo_field* list,
                                                          const gridloom_halo_options* options,
                                                          gridloom_plan** plan);

/// These take an address and a count for each field of that list.
GRIDLOOM_C_API gridloom_status gridloom_mixed_halo_run(gridloom_plan* plan, int fields,
                                                       void* const* data, const int64_t* counts,
                                                       gridloom_stream stream);
GRIDLOOM_C_API gridloom_status gridloom_mixed_halo_start(gridloom_plan* plan, int fields,
                                                         void* const* data, const int64_t* counts,
                                                         gridloom_stream stream);

/// Completes the call that was started, on the thread that started it. On a GPU, later work in the
/// stream that it was started in waits for it.
GRIDLOOM_C_API gridloom_status gridloom_plan_finish(gridloom_plan* plan);

/// The same, for the later work in `stream`.
GRIDLOOM_C_API gridloom_status gridloom_plan_finish_in(gridloom_plan* plan, gridloom_stream stream);

GRIDLOOM_C_API gridloom_status gridloom_plan_get_info(const gridloom_plan* plan,
                                                      gridloom_plan_info* info);
GRIDLOOM_C_API void gridloom_plan_destroy(gridloom_plan* plan);

// Reductions

/// The sum, the least or the greatest of a field's owned cells, over some or all axes. The result
/// has the same bits for any ranks, layout and kind of memory. Calls run and fail as a plan's do.
typedef struct gridloom_reduce gridloom_reduce;

enum { GRIDLOOM_REDUCE_SUM, GRIDLOOM_REDUCE_MIN, GRIDLOOM_REDUCE_MAX };

typedef struct gridloom_reduce_options {
  size_t size;
  int skip[GRIDLOOM_MAX_AXES];  ///< Does not reduce over these axes.
  int unused;
} gridloom_reduce_options;

/// Collective. The type is a real or a signed integer of 32 or 64 bits or, for sums, complex.
GRIDLOOM_C_API gridloom_status gridloom_reduce_create(const gridloom_context* context,
                                                      const gridloom_layout* layout, int type,
                                                      int op,
                                                      const gridloom_reduce_options* options,
                                                      gridloom_reduce** reduce);

/// Makes a handle, which the caller destroys, for the layout of this rank's result: its own range
/// of the skipped axes, and one cell along the others. Ranks share its cells, so it is not for
/// plans.
GRIDLOOM_C_API gridloom_status gridloom_reduce_result(const gridloom_reduce* reduce,
                                                      gridloom_layout** result);
GRIDLOOM_C_API gridloom_status gridloom_reduce_run(gridloom_reduce* reduce, const void* in,
                                                   int64_t in_count, void* out, int64_t out_count,
                                                   gridloom_stream stream);

/// For a reduction over all axes. Waits for `stream`, and writes one element to host memory.
GRIDLOOM_C_API gridloom_status gridloom_reduce_value(gridloom_reduce* reduce, const void* in,
                                                     int64_t in_count, void* value,
                                                     gridloom_stream stream);
GRIDLOOM_C_API void gridloom_reduce_destroy(gridloom_reduce* reduce);

// NumPy's .npy files
//
// File axis a is global axis a. These calls are collective, and return when their work is done.

enum { GRIDLOOM_FILE_ORDER_C = 1, GRIDLOOM_FILE_ORDER_FORTRAN };

typedef struct gridloom_file_options {
  size_t size;
  gridloom_stream stream;  ///< The call comes after its work.
  int64_t staging_bytes;   ///< The most host memory that the call takes for data on each rank.
  int order;               ///< For saving. The default is the one nearer to the layout's.
  int unused;
} gridloom_file_options;

typedef struct gridloom_file_info {
  size_t size;
  int axes;
  int type;
  int order;
  int unused;
  int64_t extents[GRIDLOOM_MAX_AXES];
} gridloom_file_info;

/// Reads a file's header, so that a layout can be made to fit it.
GRIDLOOM_C_API gridloom_status gridloom_inspect_file(const gridloom_context* context,
                                                     const char* path, gridloom_file_info* info);

/// Writes the owned cells. The new file takes the place of an old one only once it is complete.
GRIDLOOM_C_API gridloom_status gridloom_save(const gridloom_context* context, const char* path,
                                             const gridloom_layout* layout, int type,
                                             const void* data, int64_t count,
                                             const gridloom_file_options* options);

/// Fills the owned cells. The file must have the layout's extents and this very type.
GRIDLOOM_C_API gridloom_status gridloom_load(const gridloom_context* context, const char* path,
                                             const gridloom_layout* layout, int type, void* data,
                                             int64_t count, const gridloom_file_options* options);

// Checkpoints

/// Named fields and attributes, which are saved and loaded as one set. Only those two calls are
/// collective. Setting a name again replaces what it stood for.
typedef struct gridloom_checkpoint gridloom_checkpoint;

GRIDLOOM_C_API gridloom_status gridloom_checkpoint_create(gridloom_checkpoint** checkpoint);

/// Keeps the address, and copies nothing. The name is a single component of a path.
GRIDLOOM_C_API gridloom_status gridloom_checkpoint_set_field(gridloom_checkpoint* checkpoint,
                                                             const char* name,
                                                             const gridloom_layout* layout,
                                                             int type, void* data, int64_t count);

/// These copy an attribute. All ranks must save the same ones.
GRIDLOOM_C_API gridloom_status gridloom_checkpoint_set_bool(gridloom_checkpoint* checkpoint,
                                                            const char* name, int value);
GRIDLOOM_C_API gridloom_status gridloom_checkpoint_set_int(gridloom_checkpoint* checkpoint,
                                                           const char* name, int64_t value);
GRIDLOOM_C_API gridloom_status gridloom_checkpoint_set_double(gridloom_checkpoint* checkpoint,
                                                              const char* name, double value);
GRIDLOOM_C_API gridloom_status gridloom_checkpoint_set_text(gridloom_checkpoint* checkpoint,
                                                            const char* name, const char* text);
GRIDLOOM_C_API gridloom_status gridloom_checkpoint_set_doubles(gridloom_checkpoint* checkpoint,
                                                               const char* name,
                                                               const double* values, int64_t count);

/// These refuse an attribute that is absent or of another kind, but an integer serves as a double,
/// and a whole double as an integer. Pointers last until the attribute is replaced or destroyed.
GRIDLOOM_C_API gridloom_status gridloom_checkpoint_get_bool(const gridloom_checkpoint* checkpoint,
                                                            const char* name, int* value);
GRIDLOOM_C_API gridloom_status gridloom_checkpoint_get_int(const gridloom_checkpoint* checkpoint,
                                                           const char* name, int64_t* value);
GRIDLOOM_C_API gridloom_status gridloom_checkpoint_get_double(const gridloom_checkpoint* checkpoint,
                                                              const char* name, double* value);
GRIDLOOM_C_API gridloom_status gridloom_checkpoint_get_text(const gridloom_checkpoint* checkpoint,
                                                            const char* name, const char** text);
GRIDLOOM_C_API gridloom_status gridloom_checkpoint_get_doubles(
    const gridloom_checkpoint* checkpoint, const char* name, const double** values, int64_t* count);

/// Collective. After an error, or a kill at any moment, the folder holds the whole old set or the
/// whole new one.
GRIDLOOM_C_API gridloom_status gridloom_checkpoint_save(const gridloom_checkpoint* checkpoint,
                                                        const gridloom_context* context,
                                                        const char* folder,
                                                        const gridloom_file_options* options);

/// Collective. Fills the fields that have been set, which may be none, and replaces all attributes
/// by the folder's. If a field is absent or does not fit, nothing changes.
GRIDLOOM_C_API gridloom_status gridloom_checkpoint_load(gridloom_checkpoint* checkpoint,
                                                        const gridloom_context* context,
                                                        const char* folder,
                                                        const gridloom_file_options* options);
GRIDLOOM_C_API void gridloom_checkpoint_destroy(gridloom_checkpoint* checkpoint);

// Tuning

/// A list of work on pencils, to be timed. Only running it is collective.
typedef struct gridloom_tuner gridloom_tuner;

typedef struct gridloom_work_options {
  size_t size;
  double weight;   ///< How often the item runs, relative to the others. The default is 1.
  int fields;      ///< In each call of a transpose. A halo has this in its own options.
  int in_place;    ///< For transposes and FFTs.
  int own_memory;  ///< The program's fields are not from `gridloom_allocate`.
  int unused;
} gridloom_work_options;

typedef struct gridloom_tune_options {
  size_t size;
  const char* file;   ///< Keeps results for later runs. The default is GRIDLOOM_TUNE_FILE.
  double drop_ratio;  ///< Drops a candidate that starts this many times slower than the best.
  int warmups;
  int trials;
  int exhaustive;  ///< Times every combination, where the default varies one setting at a time.
  int retune;      ///< Measures even if the file has the answer.
} gridloom_tune_options;

/// How the choice fared.
typedef struct gridloom_tuning {
  size_t size;
  double seconds;    ///< The weighted sum of the work's times, on the slowest rank.
  int fft_strategy;  ///< For `gridloom_fft_options`.
  int candidates;    ///< How many were tried.
  int from_file;
  int unused;
} gridloom_tuning;

GRIDLOOM_C_API gridloom_status gridloom_tuner_create(int axes, const int64_t* extents,
                                                     gridloom_tuner** tuner);

/// A transpose from the pencils along one axis to those along another.
GRIDLOOM_C_API gridloom_status gridloom_tuner_add_transpose(
    gridloom_tuner* tuner, int from, const gridloom_layout_options* from_storage, int to,
    const gridloom_layout_options* to_storage, int64_t element_bytes,
    const gridloom_work_options* work);

/// A halo exchange on the pencils along `axis`.
GRIDLOOM_C_API gridloom_status gridloom_tuner_add_halo(gridloom_tuner* tuner, int axis,
                                                       const gridloom_layout_options* storage,
                                                       int64_t element_bytes,
                                                       const gridloom_halo_options* options,
                                                       const gridloom_work_options* work);

/// Collective. What `context` and `pencils` set is fixed. The fastest transport, sync mode, chunk
/// size and process grid are written into them, the same on all ranks. `tuning` may be null.
GRIDLOOM_C_API gridloom_status gridloom_tuner_run(const gridloom_tuner* tuner, MPI_Comm comm,
                                                  const gridloom_tune_options* options,
                                                  gridloom_context_options* context,
                                                  gridloom_pencil_options* pencils,
                                                  gridloom_tuning* tuning);
GRIDLOOM_C_API void gridloom_tuner_destroy(gridloom_tuner* tuner);

#ifdef __cplusplus
}
#endif

#endif
