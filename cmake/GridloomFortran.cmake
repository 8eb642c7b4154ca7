# Sets GRIDLOOM_HAS_FORTRAN. If that is true, Fortran is enabled, MPI::MPI_Fortran has the module
# `mpi`, and MPI_Fortran_HAVE_F08_MODULE says whether it has `mpi_f08` too.

gridloom_optional(GRIDLOOM_FORTRAN "Build the Fortran modules")
set(GRIDLOOM_HAS_FORTRAN FALSE)

# Lets the C++ library `target` include ISO_Fortran_binding.h, and sets `has_binding` if it can.
function(gridloom_add_fortran_binding target)
  get_filename_component(programs "${CMAKE_Fortran_COMPILER}" DIRECTORY)
  find_file(header ISO_Fortran_binding.h NO_CACHE NO_DEFAULT_PATH PATH_SUFFIXES include include/flang
    PATHS ${CMAKE_Fortran_IMPLICIT_INCLUDE_DIRECTORIES} ${CMAKE_Fortran_IMPLICIT_LINK_DIRECTORIES}
          ${programs}/.. ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES})
  if(NOT header)
    if(GRIDLOOM_HAS_FORTRAN)
      message(FATAL_ERROR "Found no ISO_Fortran_binding.h for ${CMAKE_Fortran_COMPILER}: set FC to \
a compiler for Fortran 2018, or GRIDLOOM_FORTRAN=OFF")
    endif()
    return()
  endif()
  # Its folder has that compiler's other headers too, which no other compiler may see.
  set(folder ${PROJECT_BINARY_DIR}/fortran_binding)
  file(CONFIGURE OUTPUT ${folder}/ISO_Fortran_binding.h CONTENT "#include \"${header}\"\n")
  target_include_directories(${target} SYSTEM PRIVATE ${folder})
  set(has_binding TRUE PARENT_SCOPE)
endfunction()

# Lets the C++ library `target` take Fortran's arrays. Without the header for their descriptors, the
# one file that reads them is left to whoever compiles the modules.
function(gridloom_add_fortran_descriptor target)
  set(source ${PROJECT_SOURCE_DIR}/frontends/fortran/source)
  target_include_directories(${target} PRIVATE ${source})
  set(has_binding FALSE)
  gridloom_add_fortran_binding(${target})
  if(has_binding)
    target_sources(${target} PRIVATE ${source}/gridloom_descriptor.c)
    set_source_files_properties(${source}/gridloom_descriptor.c PROPERTIES LANGUAGE CXX)
  endif()
endfunction()

# Makes and installs gridloom::NAME, which adds a module's `source` to the target that links it, so
# that it is compiled with that target's flags. It is installed in `folder`, and needs `library`.
function(gridloom_add_fortran_source name source folder library)
  set(target gridloom_${name})
  add_library(${target} INTERFACE)
  add_library(gridloom::${name} ALIAS ${target})
  cmake_path(GET source FILENAME file)
  target_sources(${target} INTERFACE
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/${source}> $<INSTALL_INTERFACE:${folder}/${file}>)
  # The library's include path may hold the compiled module, which must not be found.
  target_link_libraries(${target} INTERFACE $<LINK_ONLY:${library}> MPI::MPI_Fortran)
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  install(TARGETS ${target} EXPORT gridloom)
endfunction()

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
