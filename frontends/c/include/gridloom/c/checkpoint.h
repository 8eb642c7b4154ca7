// Checkpoints. This is a part of <gridloom/gridloom.h>.
#ifndef GRIDLOOM_C_CHECKPOINT_H
#define GRIDLOOM_C_CHECKPOINT_H

#include <gridloom/c/file.h>

#ifdef __cplusplus
extern "C" {
#endif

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

#ifdef __cplusplus
}
#endif

#endif
