target_sources(gridloom_unit_tests PRIVATE header_test.cpp header_fuzzer.cpp replacement_test.cpp)
target_sources(gridloom_suites PRIVATE checkpoint_test.cpp file_test.cpp gather_test.cpp migration_test.cpp mock_disk.cpp)
# The sample is compiled in, so that the suites also run on another machine.
file(READ saved_by_0.1.0.npy sample HEX)
string(REGEX REPLACE ".." "\\\\x\\0" sample ${sample})
set_source_files_properties(file_test.cpp TARGET_DIRECTORY gridloom_suites PROPERTIES
  COMPILE_DEFINITIONS GRIDLOOM_FIELD_SAMPLE="${sample}")

set(suite_files "Files.*:Gathers.*:Migrations.*")
set(suite_huge_file "Slow.File*")
gridloom_add_run(host files.ranks_1 1 files 20)
gridloom_add_run(host files.two_per_node.signal 4 files 20 ${two_per_node})
gridloom_add_run(host files.huge 2 huge_file 100)

add_executable(io_saver_at_exit saver_at_exit.cpp)
target_link_libraries(io_saver_at_exit PRIVATE gridloom::gridloom gridloom_warnings)
add_test(NAME host.files.at_exit COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2
  ${MPIEXEC_PREFLAGS} $<TARGET_FILE:io_saver_at_exit>)
set_tests_properties(host.files.at_exit PROPERTIES
  ENVIRONMENT "${GRIDLOOM_MPI_ENVIRONMENT}" TIMEOUT 100)

add_executable(io_killed_saver killed_saver.cpp)
target_link_libraries(io_killed_saver PRIVATE gridloom::gridloom gridloom_warnings)
add_test(NAME host.files.killed COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/kill_each_step.sh
  ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2 ${MPIEXEC_PREFLAGS} $<TARGET_FILE:io_killed_saver>)
set_tests_properties(host.files.killed PROPERTIES
  ENVIRONMENT "${GRIDLOOM_MPI_ENVIRONMENT}" LABELS slow TIMEOUT 600)

add_executable(io_copier copier.cpp)
target_link_libraries(io_copier PRIVATE gridloom::gridloom gridloom_warnings)
add_test(NAME host.files.numpy
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/with_numpy.sh ${CMAKE_CURRENT_SOURCE_DIR}/numpy_test.py
          ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 3 ${MPIEXEC_PREFLAGS}
          $<TARGET_FILE:io_copier>)
set_tests_properties(host.files.numpy PROPERTIES
  ENVIRONMENT "${GRIDLOOM_MPI_ENVIRONMENT}" LABELS slow SKIP_RETURN_CODE 77 TIMEOUT 300)

add_executable(io_bandwidth EXCLUDE_FROM_ALL bandwidth.cpp)
target_link_libraries(io_bandwidth PRIVATE gridloom::gridloom gridloom_warnings)
