# The suites in this folder are part of gridloom_tests. This program needs flags of its own.
add_executable(gridloom_debug_containers debug_containers.cpp)
target_compile_definitions(gridloom_debug_containers PRIVATE _GLIBCXX_DEBUG)
target_link_libraries(gridloom_debug_containers PRIVATE gridloom::fft gridloom_warnings)
add_test(NAME host.debug_containers
  COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 1 ${MPIEXEC_PREFLAGS}
          $<TARGET_FILE:gridloom_debug_containers>)
set_tests_properties(host.debug_containers PROPERTIES ENVIRONMENT "${GRIDLOOM_MPI_ENVIRONMENT}")

# FFTW is the oracle of this program, and nothing else links it.
find_path(GRIDLOOM_ORACLE_HEADER fftw3.h)
foreach(name fftw3f fftw3 fftw3l)
  find_library(GRIDLOOM_ORACLE_${name} ${name})
  list(APPEND oracle ${GRIDLOOM_ORACLE_${name}})
endforeach()
if("${GRIDLOOM_ORACLE_HEADER};${oracle}" MATCHES NOTFOUND)
  add_test(NAME fft.accuracy COMMAND ${CMAKE_COMMAND} -E echo "Skipped: FFTW is not installed")
  set_tests_properties(fft.accuracy PROPERTIES SKIP_REGULAR_EXPRESSION Skipped)
  return()
endif()
add_executable(gridloom_accuracy accuracy.cpp)
target_include_directories(gridloom_accuracy PRIVATE .. ${GRIDLOOM_ORACLE_HEADER})
target_compile_options(gridloom_accuracy PRIVATE -O1)
target_link_libraries(gridloom_accuracy PRIVATE gridloom_internal GTest::gtest_main ${oracle})
add_test(NAME fft.accuracy COMMAND gridloom_accuracy --gtest_filter=Accuracy.*)
add_test(NAME fft.accuracy.long COMMAND gridloom_accuracy --gtest_filter=Slow.*)
set_tests_properties(fft.accuracy.long PROPERTIES LABELS slow)
