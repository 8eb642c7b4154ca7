// Transposes and halo exchanges. This is a part of <gridloom/gridloom.h>.
//
// All ranks start their plans in the same order, and a plan has one call in flight. A count is the
// number of elements that each buffer holds. Any memory of the context's kind will do. On the host
// `run` returns when its output is complete, and on a GPU it is enqueued in `stream`. A refusal or
// a timeout fails the plan for good, and the peers get an error that names the rank.
#ifndef GRIDLOOM_C_PLAN_H
#define GRIDLOOM_C_PLAN_H

#include <gridloom/c/layout.h>

#ifdef __cplusplus
extern "C" {
#endif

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

#ifdef __cplusplus
}
#endif

#endif
