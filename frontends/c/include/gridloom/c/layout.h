// Layouts. This is a part of <gridloom/gridloom.h>.
#ifndef GRIDLOOM_C_LAYOUT_H
#define GRIDLOOM_C_LAYOUT_H

#include <gridloom/c/context.h>

#ifdef __cplusplus
extern "C" {
#endif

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

#ifdef __cplusplus
}
#endif

#endif
