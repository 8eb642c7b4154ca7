if(NOT GRIDLOOM_HAS_FORTRAN)
  add_test(NAME decomp2d COMMAND ${CMAKE_COMMAND} -E echo "skipped: needs Fortran")
  set_tests_properties(decomp2d PROPERTIES SKIP_REGULAR_EXPRESSION skipped)
  return()
endif()

# Links as users do. CMake would name the library by a relative path, which the program would record.
function(decomp2d_add_program name variant)
  set(library gridloom_decomp2d_${variant})
  add_library(${name}_objects OBJECT ${ARGN})
  target_link_libraries(${name}_objects PRIVATE ${library})
  set_target_properties(${name}_objects PROPERTIES Fortran_MODULE_DIRECTORY ${name}_modules)
  add_executable(${name} $<TARGET_OBJECTS:${name}_objects>)
  get_target_property(folder ${library} LIBRARY_OUTPUT_DIRECTORY)
  target_link_directories(${name} PRIVATE ${folder})
  target_link_libraries(${name} PRIVATE decomp2d MPI::MPI_Fortran)
  add_dependencies(${name} ${library})
endfunction()

# The sizes are those of a real in memory and in a reduced file.
function(decomp2d_add_variant variant real_bytes file_bytes)
  decomp2d_add_program(decomp2d_${variant}_tests ${variant} tests.F90)
  target_compile_definitions(decomp2d_${variant}_tests_objects PRIVATE
    REAL_BYTES=${real_bytes} FILE_BYTES=${file_bytes})
  target_compile_options(decomp2d_${variant}_tests_objects PRIVATE
    -O0 $<$<Fortran_COMPILER_ID:GNU>:-fcheck=bounds>)
endfunction()

decomp2d_add_variant(double 8 8)
decomp2d_add_variant(single 4 4)
decomp2d_add_variant(save_single 8 4)
decomp2d_add_program(decomp2d_mistakes double mistakes.f90)
decomp2d_add_program(decomp2d_bench double bench.f90 reference.cpp)
target_link_libraries(decomp2d_bench_objects PRIVATE gridloom::gridloom)
target_link_libraries(decomp2d_bench PRIVATE gridloom::gridloom)

function(decomp2d_add_test name ranks settings)
  add_test(NAME decomp2d.${name} COMMAND ${ARGN})
  set_tests_properties(decomp2d.${name} PROPERTIES
    ENVIRONMENT "${GRIDLOOM_MPI_ENVIRONMENT};${settings}" PROCESSORS ${ranks} TIMEOUT 300)
endfunction()

set(launch ${MPIEXEC_EXECUTABLE} ${MPIEXEC_PREFLAGS} ${MPIEXEC_NUMPROC_FLAG})

# Further arguments are values of p_row. Their remainders go to the last and the first ranks by turns.
function(decomp2d_add_run name variant ranks settings)
  decomp2d_add_test(${name} ${ranks} "${settings}" ${launch} ${ranks}
    $<TARGET_FILE:decomp2d_${variant}_tests> ${CMAKE_CURRENT_BINARY_DIR}/${name}_files ${ARGN})
endfunction()

decomp2d_add_run(double double 6 "" 2 3)
decomp2d_add_run(single single 4 GRIDLOOM_RANKS_PER_NODE=2 2 2)
decomp2d_add_run(save_single save_single 3 "" 3 1)
decomp2d_add_run(one_rank double 1 "" 1)
decomp2d_add_run(all_grids double 6 "" 3 2 6 1 1 6)
decomp2d_add_test(mistakes 2 "" ${CMAKE_CURRENT_SOURCE_DIR}/ends_job.sh ${launch} 2
  $<TARGET_FILE:decomp2d_mistakes>)
decomp2d_add_test(bench 2 "" ${launch} 2 $<TARGET_FILE:decomp2d_bench>)
set_tests_properties(decomp2d.all_grids decomp2d.bench PROPERTIES LABELS slow)
