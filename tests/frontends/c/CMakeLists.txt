enable_language(C)
set(CMAKE_C_STANDARD 99)
set(CMAKE_C_EXTENSIONS OFF)
add_compile_options(-Wall -Wextra -Wshadow -pedantic $<$<BOOL:${GRIDLOOM_WERROR}>:-Werror>)

# Runs a program on 6 ranks, in a folder of its own. The Fortran tests use this too.
function(gridloom_add_frontend_test name target)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "ARGUMENTS;SETTINGS")
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/runs/${name})
  file(MAKE_DIRECTORY ${folder})
  add_test(NAME ${name} WORKING_DIRECTORY ${folder}
    COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 6 ${MPIEXEC_PREFLAGS}
            $<TARGET_FILE:${target}> ${arg_ARGUMENTS})
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "${GRIDLOOM_MPI_ENVIRONMENT};${arg_SETTINGS}" PROCESSORS 6 TIMEOUT 300)
endfunction()

add_library(c_suite OBJECT checkpoint_test.c error_test.c exchange_test.c file_test.c ghost_test.c
  harness.c headers.c layout_test.c lifetime_test.c main.c operator_test.c reduce_test.c
  spectrum_test.c struct_test.c tuning_test.c)
target_link_libraries(c_suite PRIVATE gridloom::c_fft)

add_executable(c_tests $<TARGET_OBJECTS:c_suite>)
target_link_libraries(c_tests PRIVATE gridloom::c_fft m)
gridloom_add_frontend_test(c.host c_tests SETTINGS GRIDLOOM_RANKS_PER_NODE=3)

add_executable(c_standin_tests $<TARGET_OBJECTS:c_suite> $<TARGET_OBJECTS:gridloom_c_objects>
  $<TARGET_OBJECTS:gridloom_c_fft>)
target_link_libraries(c_standin_tests PRIVATE gridloom_standin)
gridloom_add_frontend_test(c.standin c_standin_tests
  ARGUMENTS device SETTINGS GRIDLOOM_TRANSPORT=mpi)

add_executable(c_fft_tests fft_test.c harness.c)
target_link_libraries(c_fft_tests PRIVATE gridloom::c_fft m)
gridloom_add_frontend_test(c.fft c_fft_tests)

if(TARGET c_transpose)
  gridloom_add_frontend_test(c.example c_transpose)
endif()
