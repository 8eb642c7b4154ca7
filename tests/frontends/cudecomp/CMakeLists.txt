# Each program is linked twice: to the real libraries, where it runs on a GPU if there is one, and
# to the stand-in.
enable_language(C)

add_library(cudecomp_plain_memory OBJECT plain_memory.cpp)
target_link_libraries(cudecomp_plain_memory PRIVATE gridloom_headers)

add_library(cudecomp_real INTERFACE)
target_link_libraries(cudecomp_real INTERFACE
  $<TARGET_OBJECTS:cudecomp_plain_memory> gridloom::cudecomp gridloom_internal)
add_library(cudecomp_standin INTERFACE)
target_link_libraries(cudecomp_standin INTERFACE
  $<TARGET_OBJECTS:cudecomp_plain_memory> $<TARGET_OBJECTS:gridloom_cudecomp_objects>
  gridloom_standin)

add_library(cudecomp_c_tests OBJECT
  exchange_test.c geometry_test.c harness.c interface_test.c oracle.c tuning_test.c)
add_library(cudecomp_c_cycle OBJECT cycle.c)
foreach(objects cudecomp_c_tests cudecomp_c_cycle)
  target_link_libraries(${objects} PRIVATE gridloom::cudecomp)
  target_compile_options(${objects} PRIVATE
    -Wall -Wextra -Wpedantic $<$<BOOL:${GRIDLOOM_WERROR}>:-Werror>)
endforeach()

function(cudecomp_add_program name library)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE ${library})
  add_dependencies(${name} cudecomp_plain_memory gridloom_cudecomp_objects)
endfunction()

cudecomp_add_program(cudecomp_tests cudecomp_real $<TARGET_OBJECTS:cudecomp_c_tests>)
cudecomp_add_program(cudecomp_standin_tests cudecomp_standin $<TARGET_OBJECTS:cudecomp_c_tests>)
cudecomp_add_program(cudecomp_cycle cudecomp_real $<TARGET_OBJECTS:cudecomp_c_cycle>)
cudecomp_add_program(cudecomp_standin_graph cudecomp_standin graph_test.cpp)
target_include_directories(cudecomp_standin_graph PRIVATE
  ../.. ${PROJECT_SOURCE_DIR}/frontends/cudecomp/include)

cudecomp_add_program(cudecomp_standin_lag cudecomp_standin lag_test.cpp)
target_include_directories(cudecomp_standin_lag PRIVATE
  ${PROJECT_SOURCE_DIR}/frontends/cudecomp/include)

set(launch ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 6 ${MPIEXEC_PREFLAGS})
set(host ${launch} $<TARGET_FILE:cudecomp_tests>)
set(standin ${launch} $<TARGET_FILE:cudecomp_standin_tests>)

# Hiding any real GPU keeps the real libraries on the host.
function(cudecomp_add_test name settings)
  add_test(NAME cudecomp.${name} COMMAND ${ARGN})
  set(environment ${GRIDLOOM_MPI_ENVIRONMENT} ${GRIDLOOM_STANDIN_NVSHMEM} GRIDLOOM_TIMEOUT=60
    CUDA_VISIBLE_DEVICES=-1 HIP_VISIBLE_DEVICES=-1 ${settings})
  set_tests_properties(cudecomp.${name} PROPERTIES
    ENVIRONMENT "${environment}" PROCESSORS 6 TIMEOUT 300)
endfunction()

cudecomp_add_test(host "" ${host} interface geometry transposes halos work tuning)
cudecomp_add_test(host.two_per_node GRIDLOOM_RANKS_PER_NODE=2 ${host} transposes halos)
cudecomp_add_test(standin "" ${standin} interface transposes work)
cudecomp_add_test(standin.graph "" ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2
  ${MPIEXEC_PREFLAGS} $<TARGET_FILE:cudecomp_standin_graph>)
# Backends now have contexts of their own, and NCCL's, which cannot run here, fall back on MPI.
cudecomp_add_test(standin.two_per_node
  "GRIDLOOM_RANKS_PER_NODE=2;GRIDLOOM_STANDIN_NVSHMEM_NODE=2;CUDA_MPS_ACTIVE_THREAD_PERCENTAGE=16"
  ${standin} transposes halos)
foreach(program host standin)
  cudecomp_add_test(${program}.timeout "" ${CMAKE_CURRENT_SOURCE_DIR}/ends_job.sh ${${program}})
endforeach()
cudecomp_add_test(standin.lag "" ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2
  ${MPIEXEC_PREFLAGS} $<TARGET_FILE:cudecomp_standin_lag>)
cudecomp_add_test(report CUDECOMP_ENABLE_PERFORMANCE_REPORT=1 ${host} report)
set_tests_properties(cudecomp.report PROPERTIES PASS_REGULAR_EXPRESSION "Transpose #1.*7 calls")
cudecomp_add_test(cycle "" ${launch} $<TARGET_FILE:cudecomp_cycle> 31 2 1)

if(GRIDLOOM_HAS_FORTRAN AND CMAKE_Fortran_COMPILER_ID STREQUAL "GNU")
  add_executable(cudecomp_strided strided.f90)
  target_link_libraries(cudecomp_strided PRIVATE gridloom::cudecomp_fort_source)
  target_compile_options(cudecomp_strided PRIVATE -fdefault-integer-8 -fdefault-real-8)
  set_target_properties(cudecomp_strided PROPERTIES Fortran_MODULE_DIRECTORY strided_modules)
  cudecomp_add_test(strided "" ${launch} $<TARGET_FILE:cudecomp_strided>)
endif()

if(GRIDLOOM_HAS_FORTRAN AND MPI_Fortran_HAVE_F08_MODULE AND NOT CMAKE_Fortran_COMPILER_ID STREQUAL "NVHPC")
  add_library(cudecomp_fortran_channel OBJECT channel.f90)
  target_link_libraries(cudecomp_fortran_channel PRIVATE gridloom::cudecomp_fort MPI::MPI_Fortran)
  # The program's own definitions of the C functions take the place of the library's.
  foreach(kind real standin)
    cudecomp_add_program(cudecomp_${kind}_channel cudecomp_${kind}
      $<TARGET_OBJECTS:cudecomp_fortran_channel>)
    target_link_libraries(cudecomp_${kind}_channel PRIVATE gridloom::cudecomp_fort MPI::MPI_Fortran)
    cudecomp_add_test(channel.${kind} "" ${launch} $<TARGET_FILE:cudecomp_${kind}_channel>)
  endforeach()
else()
  cudecomp_add_test(channel "" ${CMAKE_COMMAND} -E echo
    "skipped: needs standard Fortran with the module mpi_f08")
  set_tests_properties(cudecomp.channel PROPERTIES SKIP_REGULAR_EXPRESSION skipped)
endif()
