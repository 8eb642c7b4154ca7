/* The memory that a program would get from cudaMalloc: on a GPU if there is one, as for the
 * library, and otherwise on the host. It lets C and Fortran tests run anywhere. */
#ifndef GRIDLOOM_TESTS_CUDECOMP_PLAIN_MEMORY_H
#define GRIDLOOM_TESTS_CUDECOMP_PLAIN_MEMORY_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

bool has_gpu(void);
/* Picks a GPU for this rank. */
void select_gpu(int rank);

/* It is never freed. */
void* plain_memory(size_t bytes);
/* Between any two kinds of memory, after the work in the default stream. Waits until it is done. */
void copy_memory(void* to, const void* from, size_t bytes);
void wait_for_default_stream(void);

#ifdef __cplusplus
}
#endif

#endif
