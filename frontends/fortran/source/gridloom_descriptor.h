/* A Fortran array as the libraries see it, whichever compiler made it. */
#ifndef GRIDLOOM_DESCRIPTOR_H
#define GRIDLOOM_DESCRIPTOR_H

#include <stdbool.h>
#include <stdint.h>

enum { GRIDLOOM_FORTRAN_MAX_RANK = 15 };

/* With the size of an element, this tells types apart. */
enum {
  GRIDLOOM_FORTRAN_OTHER,
  GRIDLOOM_FORTRAN_INTEGER,
  GRIDLOOM_FORTRAN_REAL,
  GRIDLOOM_FORTRAN_COMPLEX,
  GRIDLOOM_FORTRAN_DERIVED
};

typedef struct {
  void* address;
  int64_t count; /* INT64_MAX for an assumed-size array, whose last extent is -1. */
  int64_t element_bytes;
  int category;
  int rank; /* -1 if the descriptor was another compiler's, and could not be read. */
  int64_t shape[GRIDLOOM_FORTRAN_MAX_RANK];
  int64_t strides[GRIDLOOM_FORTRAN_MAX_RANK]; /* In bytes. */
} gridloom_fortran_array;

/* Fortran's `is_contiguous` will not do: gfortran's is true for a pointer to a component. */
static inline bool gridloom_fortran_is_contiguous(const gridloom_fortran_array* array) {
  int64_t dense = array->element_bytes;
  for (int d = 0; d < array->rank && array->count > 1; ++d) {
    if (array->shape[d] != 1 && array->strides[d] != dense) return false;
    dense *= array->shape[d];
  }
  return true;
}

#endif
