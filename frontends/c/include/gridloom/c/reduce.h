// Reductions. This is a part of <gridloom/gridloom.h>.
#ifndef GRIDLOOM_C_REDUCE_H
#define GRIDLOOM_C_REDUCE_H

#include <gridloom/c/layout.h>

#ifdef __cplusplus
extern "C" {
#endif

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

#ifdef __cplusplus
}
#endif

#endif
