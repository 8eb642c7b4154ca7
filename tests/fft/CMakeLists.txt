# The suites in this folder are part of gridloom_tests. This program needs flags of its own.
add_executable(gridloom_debug_containers debug_containers.cpp)
target_compile_definitions(gridloom_debug_containers PRIVATE _GLIBCXX_DEBUG)
target_link_libraries(gridloom_debug_containers PRIVATE gridloom::fft gridloom_warnings)
add_test(NAME host.debug_containers
  COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 1 ${MPIEXEC_PREFLAGS}
          $<TARGET_FILE:gridloom_debug_containers>)
set_tests_properties(host.debug_containers PROPERTIES ENVIRONMENT "${GRIDLOOM_MPI_ENVIRONMENT}")
