include(CMakeFindDependencyMacro)

if(CMAKE_CXX_COMPILER_LOADED)
  if(NOT DEFINED MPI_CXX_SKIP_MPICXX)
    set(MPI_CXX_SKIP_MPICXX ON)
  endif()
  set(_gridloom_language CXX)
elseif(CMAKE_C_COMPILER_LOADED)
  set(_gridloom_language C)
elseif(CMAKE_Fortran_COMPILER_LOADED)
  set(_gridloom_language Fortran)
else()
  set(gridloom_NOT_FOUND_MESSAGE "Gridloom needs a project that has enabled C, CXX or Fortran")
  set(gridloom_FOUND FALSE)
  return()
endif()

# A project may have Fortran for other reasons, so its MPI is missed only if a target needs it.
if(CMAKE_Fortran_COMPILER_LOADED AND NOT _gridloom_language STREQUAL "Fortran")
  find_package(MPI QUIET COMPONENTS Fortran)
endif()
find_dependency(MPI COMPONENTS ${_gridloom_language})

# The targets ask for MPI::MPI_CXX, but use only the C interface, which every language links.
if(NOT TARGET MPI::MPI_CXX)
  add_library(MPI::MPI_CXX INTERFACE IMPORTED)
  set_target_properties(MPI::MPI_CXX PROPERTIES
    INTERFACE_LINK_LIBRARIES MPI::MPI_${_gridloom_language})
endif()
unset(_gridloom_language)

include(${CMAKE_CURRENT_LIST_DIR}/gridloom-targets.cmake)
