# Sets GRIDLOOM_HAS_FORTRAN. If that is true, Fortran is enabled, MPI::MPI_Fortran has the module
# `mpi`, and MPI_Fortran_HAVE_F08_MODULE says whether it has `mpi_f08` too.

gridloom_optional(GRIDLOOM_FORTRAN "Build the Fortran modules")
set(GRIDLOOM_HAS_FORTRAN FALSE)

if(GRIDLOOM_FORTRAN STREQUAL "OFF")
  gridloom_found(Fortran "not built: GRIDLOOM_FORTRAN=OFF")
  return()
endif()

if(NOT CMAKE_Fortran_COMPILER_LOADED)
  if(NOT PROJECT_IS_TOP_LEVEL AND GRIDLOOM_FORTRAN STREQUAL "AUTO")
    gridloom_found(Fortran "not built: the enclosing project has not enabled Fortran")
    return()
  endif()
  include(CheckLanguage)
  check_language(Fortran)
  if(NOT CMAKE_Fortran_COMPILER)
    gridloom_missing(GRIDLOOM_FORTRAN Fortran "found no compiler: install one, or set FC")
    unset(CMAKE_Fortran_COMPILER CACHE)
    return()
  endif()
  enable_language(Fortran)
endif()

# A function, so that a failure leaves MPI_FOUND and the like as they were.
function(gridloom_find_fortran_mpi problem)
  find_package(MPI QUIET COMPONENTS Fortran)
  set(MPI_Fortran_HAVE_F08_MODULE ${MPI_Fortran_HAVE_F08_MODULE} PARENT_SCOPE)
  # Where several MPIs are installed, each language may have found another.
  set(only_in_fortran ${MPI_Fortran_LIBRARIES})
  list(REMOVE_ITEM only_in_fortran "" ${MPI_CXX_LIBRARIES})

  if(NOT MPI_Fortran_FOUND OR NOT MPI_Fortran_HAVE_F90_MODULE)
    set(${problem} "MPI has no module `mpi` that ${CMAKE_Fortran_COMPILER} can read: set FC to the \
compiler that MPI was built with" PARENT_SCOPE)
  elseif(MPI_CXX_LIBRARIES AND only_in_fortran AND only_in_fortran STREQUAL MPI_Fortran_LIBRARIES)
    set(${problem} "${MPI_Fortran_COMPILER} and ${MPI_CXX_COMPILER} belong to different MPIs: set \
MPI_Fortran_COMPILER" PARENT_SCOPE)
  else()
    set(${problem} "" PARENT_SCOPE)
  endif()
endfunction()

gridloom_find_fortran_mpi(fortran_problem)
if(fortran_problem)
  gridloom_missing(GRIDLOOM_FORTRAN Fortran "${fortran_problem}")
  return()
endif()

if(CMAKE_Fortran_COMPILER_ID STREQUAL "GNU")
  target_compile_options(gridloom_warnings INTERFACE
    $<$<COMPILE_LANGUAGE:Fortran>:-Wall $<$<BOOL:${GRIDLOOM_WERROR}>:-Werror>>)
endif()
set(GRIDLOOM_HAS_FORTRAN TRUE)
gridloom_found(Fortran
  "${CMAKE_Fortran_COMPILER_ID} ${CMAKE_Fortran_COMPILER_VERSION} at ${CMAKE_Fortran_COMPILER}")
