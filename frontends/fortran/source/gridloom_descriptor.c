/* The only code that reads Fortran's descriptors. Their layout differs between compilers, so this
 * must see the ISO_Fortran_binding.h of the one that compiles the module. It is valid C++ too. */
#include "gridloom_descriptor.h"

#include <ISO_Fortran_binding.h>

static int category_of(CFI_type_t type) {
  if (type == CFI_type_float || type == CFI_type_double) return GRIDLOOM_FORTRAN_REAL;
  if (type == CFI_type_float_Complex || type == CFI_type_double_Complex) {
    return GRIDLOOM_FORTRAN_COMPLEX;
  }
  if (type == CFI_type_int8_t || type == CFI_type_int16_t || type == CFI_type_int32_t ||
      type == CFI_type_int64_t) {
    return GRIDLOOM_FORTRAN_INTEGER;
  }
  return type == CFI_type_struct ? GRIDLOOM_FORTRAN_DERIVED : GRIDLOOM_FORTRAN_OTHER;
}

#ifdef __cplusplus
extern "C"
#endif
    __attribute__((visibility("default"))) void
    gridloom_fortran_describe(const CFI_cdesc_t* data, int rank, gridloom_fortran_array* array) {
  /* The standard fixes the places of only the address, the length and the version. */
  const bool is_readable = data->version == CFI_VERSION && data->rank == rank;
  array->address = data->base_addr;
  array->count = 1;
  array->element_bytes = (int64_t)data->elem_len;
  array->category = is_readable ? category_of(data->type) : GRIDLOOM_FORTRAN_OTHER;
  array->rank = is_readable ? rank : -1;
  for (int d = 0; d < array->rank; ++d) {
    const int64_t extent = data->dim[d].extent;
    const bool is_assumed = d == rank - 1 && extent == -1;
    array->shape[d] = extent > 0 || is_assumed ? extent : 0;
    array->strides[d] = data->dim[d].sm;
    array->count = is_assumed ? INT64_MAX : array->count * array->shape[d];
  }
}
