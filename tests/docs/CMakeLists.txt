# The manual: its links, its samples and the command that writes its performance page.

find_program(GRIDLOOM_PYTHON3 python3)
if(NOT GRIDLOOM_PYTHON3)
  message(STATUS "The manual is not tested: there is no python3")
  return()
endif()

set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(python ${GRIDLOOM_PYTHON3} -B)

add_test(NAME docs.prose COMMAND ${python} ${here}/prose_test.py)

# Registers docs.samples.EXTENSION, which sees the headers or modules that users of `targets` do.
function(gridloom_add_samples_test extension targets)
  set(flags)
  foreach(target ${targets})
    if(NOT TARGET ${target})
      message(STATUS "The manual's .${extension} samples are not compiled: they need ${target}")
      return()
    endif()
    set(folders $<TARGET_PROPERTY:${target},INTERFACE_INCLUDE_DIRECTORIES>)
    list(APPEND flags "-I$<JOIN:${folders},$<SEMICOLON>-I>")
  endforeach()
  add_test(NAME docs.samples.${extension} COMMAND_EXPAND_LISTS
    COMMAND ${python} ${here}/compile_samples.py ${extension} ${ARGN} ${flags})
endfunction()

set(cxx ${CMAKE_CXX_COMPILER} -Werror)
# A sample's `main` ends up in a namespace, where it would need a return.
gridloom_add_samples_test(cpp "gridloom::gridloom;gridloom::cudecomp"
  ${cxx} -std=c++20 -Wno-return-type -DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX)
gridloom_add_samples_test(c "gridloom::c;gridloom::cudecomp" ${cxx} -x c -std=c99)
if(CMAKE_Fortran_COMPILER_ID STREQUAL "GNU")
  gridloom_add_samples_test(f90 "gridloom::fortran_fft;gridloom::cudecomp_fort;gridloom_decomp2d_double"
    ${CMAKE_Fortran_COMPILER})
endif()

if(GRIDLOOM_BUILD_PYTHON)
  add_test(NAME docs.samples.py COMMAND ${Python_EXECUTABLE} -B ${here}/python_samples.py)
  set_tests_properties(docs.samples.py PROPERTIES SKIP_REGULAR_EXPRESSION "Skipped:"
    ENVIRONMENT "${GRIDLOOM_MPI_ENVIRONMENT};PYTHONPATH=${PROJECT_BINARY_DIR}/python")
endif()

if(TARGET gridloom_cli_standin)
  add_test(NAME docs.performance COMMAND ${python} ${here}/performance_test.py
    ${PROJECT_BINARY_DIR} $<BOOL:${GRIDLOOM_HAS_NVSHMEM}>)
  set(environment ${GRIDLOOM_MPI_ENVIRONMENT} ${GRIDLOOM_STANDIN_NVSHMEM}
    PYTHONPATH=${PROJECT_SOURCE_DIR}/scripts/performance)
  set_tests_properties(docs.performance PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 300
    LABELS slow)
endif()
