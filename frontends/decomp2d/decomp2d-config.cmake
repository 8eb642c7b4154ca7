# Gridloom's drop-in for 2DECOMP&FFT, in one precision. Every path is relative to this file.
include(CMakeFindDependencyMacro)
find_dependency(MPI COMPONENTS Fortran)

get_filename_component(_decomp2d_prefix "${CMAKE_CURRENT_LIST_DIR}/../.." REALPATH)
set(2decomp_INCLUDE_DIR "${_decomp2d_prefix}/include")

if(NOT TARGET decomp2d)
  add_library(decomp2d UNKNOWN IMPORTED)
  set_target_properties(decomp2d PROPERTIES
    IMPORTED_LOCATION "${_decomp2d_prefix}/lib/libdecomp2d.so"
    INTERFACE_INCLUDE_DIRECTORIES "${2decomp_INCLUDE_DIR}"
    INTERFACE_LINK_LIBRARIES MPI::MPI_Fortran)
endif()
unset(_decomp2d_prefix)
