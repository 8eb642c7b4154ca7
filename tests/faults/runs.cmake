# Ranks that are lost, and resources that run out, for tests/CMakeLists.txt.

foreach(program gridloom_tests gridloom_standin_tests)
  # scarcity.cpp stands between these functions and the library. The first two are operator new.
  foreach(symbol _Znwm _ZnwmSt11align_val_t aligned_alloc fallocate mmap madvise connect
                 cudaMalloc hipMalloc dlsym)
    target_link_options(${program} PRIVATE LINKER:--wrap=${symbol})
  endforeach()
endforeach()

# Registers PROGRAM.NAME, which is SCRIPT.sh around a job of three ranks, with further settings.
function(gridloom_add_scripted_run program name script)
  add_test(NAME ${program}.${name}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/faults/${script}.sh
            ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 3 ${MPIEXEC_PREFLAGS} ${program_${program}})
  set_tests_properties(${program}.${name} PROPERTIES SKIP_RETURN_CODE 77 RUN_SERIAL ON TIMEOUT 120
    ENVIRONMENT "${GRIDLOOM_MPI_ENVIRONMENT};${ARGN}")
endfunction()

gridloom_add_scripted_run(host killed_job killed_job)

set(suite_scarcity "Scarcity.*")
set(suite_growth "Slow.MemoryGrows*")
foreach(program host standin)
  gridloom_add_run(${program} scarcity 3 scarcity 100 ${two_per_node} ${mpi})
  gridloom_add_run(${program} growth 3 growth 100 ${two_per_node} ${mpi})
  gridloom_add_scripted_run(${program} killed_rank killed_rank)
  gridloom_add_scripted_run(${program} small_shm small_shm)
endforeach()

set(suite_stopped "Stopped.*")
foreach(program host standin)
  gridloom_add_run(${program} stopped.direct 4 stopped 100)
  gridloom_add_run(${program} stopped.two_per_node 4 stopped 100 ${two_per_node} ${mpi})
  gridloom_add_run(${program} stopped.network 4 stopped 100 ${network} ${mpi})
endforeach()
gridloom_add_run(standin stopped.time_sliced 4 stopped 100 ${time_sliced})
set_tests_properties(host.stopped.two_per_node standin.stopped.two_per_node standin.stopped.network
  host.stopped.direct standin.stopped.direct PROPERTIES LABELS slow)

set(suite_left "Stopped.ARankThatLeft*")
gridloom_add_run(host left.ranks_7 7 left 100 GRIDLOOM_RANKS_PER_NODE=3)

set(suite_unmappable "Scarcity.OfSightOfPeersGpus*")
set(suite_isolated "Scarcity.OfPermissionOnOneNode*")
gridloom_add_run(host isolated 4 isolated 100)
gridloom_add_run(standin unmappable.one_rank 4 unmappable 100 GRIDLOOM_STANDIN_UNMAPPABLE=1
  CUDA_MPS_ACTIVE_THREAD_PERCENTAGE=25)

add_library(gridloom_ending_objects OBJECT faults/endings.cpp)
target_link_libraries(gridloom_ending_objects PRIVATE gridloom_trials gridloom_headers)
add_executable(gridloom_endings $<TARGET_OBJECTS:gridloom_ending_objects>)
target_link_libraries(gridloom_endings PRIVATE gridloom_trials gridloom_standin)
# For tests/gpu/run.sh, since a real runtime is torn down at exit too.
add_executable(gridloom_gpu_endings $<TARGET_OBJECTS:gridloom_ending_objects>)
target_link_libraries(gridloom_gpu_endings PRIVATE gridloom_trials gridloom_internal)

# Registers endings.NAME, a job of two ranks whose output must match `pattern`.
function(gridloom_add_ending name ending memory pattern)
  add_test(NAME endings.${name}
    COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2 ${MPIEXEC_PREFLAGS}
            $<TARGET_FILE:gridloom_endings> ${ending} ${memory})
  set_tests_properties(endings.${name} PROPERTIES PROCESSORS 2 TIMEOUT 50
    ENVIRONMENT "${GRIDLOOM_MPI_ENVIRONMENT};${mpi};${ARGN}" RESOURCE_LOCK endings
    PASS_REGULAR_EXPRESSION "${pattern}" FAIL_REGULAR_EXPRESSION "MPI_ERR;[Ss]ignal [0-9]")
endfunction()

set(told "Transpose #1 on rank 0: rank 1 left.*collective call, but rank 1 left")
set(twice "the destructor ran.*the destructor ran")
set(unheard "never heard of it.*Transpose #1 on rank 0: rank 1 did not answer")
gridloom_add_ending(finalize finalize host ${told})
gridloom_add_ending(finalize.network finalize host ${told} ${network})
gridloom_add_ending(finalize.standin finalize device ${told})
gridloom_add_ending(global global host ${twice} ${network})
gridloom_add_ending(global.standin global device ${twice})
gridloom_add_ending(global_after_finalize global_after_finalize host ${twice})
gridloom_add_ending(child child host "went on.*went on" ${network})
gridloom_add_ending(unheard_at_exit unheard_at_exit device ${unheard})
gridloom_add_ending(unheard_at_destruction unheard_at_destruction device "${unheard}.*main returns")
# Other launchers end the job at once when a rank exits without MPI_Finalize.
if(MPI_CXX_LIBRARIES MATCHES "openmpi")
  gridloom_add_ending(exit exit host ${told} ${network} OMPI_MCA_orte_allowed_exit_without_sync=1)
endif()
