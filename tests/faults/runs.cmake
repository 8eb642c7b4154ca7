# Ranks that are lost, and resources that run out, for tests/CMakeLists.txt.

foreach(program gridloom_tests gridloom_standin_tests)
  # scarcity.cpp stands between these functions and the library. The first two are operator new.
  foreach(symbol _Znwm _ZnwmSt11align_val_t aligned_alloc fallocate mmap connect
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

set(suite_scarcity "Scarcity.*:Stopped.*")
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
