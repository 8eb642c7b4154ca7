// NumPy's .npy files. This is a part of <gridloom/gridloom.h>.
//
// File axis a is global axis a. These calls are collective, and return when their work is done.
#ifndef GRIDLOOM_C_FILE_H
#define GRIDLOOM_C_FILE_H

#include <gridloom/c/layout.h>

#ifdef __cplusplus
extern "C" {
#endif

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

#ifdef __cplusplus
}
#endif

#endif
