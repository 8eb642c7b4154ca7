// Arrays. This is a part of <gridloom/gridloom.h>.
#ifndef GRIDLOOM_C_ARRAY_H
#define GRIDLOOM_C_ARRAY_H

#include <gridloom/c/context.h>

#ifdef __cplusplus
extern "C" {
#endif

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

#ifdef __cplusplus
}
#endif

#endif
