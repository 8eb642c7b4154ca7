# The suites on contexts that start without MPI, for tests/CMakeLists.txt.

target_sources(gridloom_suites PRIVATE bootstrap/bootstrap_test.cpp)

# Registers PROGRAM.bootstrap.NAME, as gridloom_add_run would. All but `brief` are slow.
function(gridloom_add_bootstrap_run program name ranks suite percent)
  list(APPEND program_${program} --bootstrap)
  gridloom_add_run(${program} bootstrap.${name} ${ranks} ${suite} ${percent} UCX_NET_DEVICES=lo ${ARGN})
  if(NOT name STREQUAL "brief")
    set_tests_properties(${program}.bootstrap.${name} PROPERTIES LABELS slow)
  endif()
endfunction()

set(suite_bootstrap "Bootstraps.*:*.Random*:Refusals.Short*:Absence.ATimeout*:Files.SavesAny*-Large.*")

# That test sets GRIDLOOM_TRANSPORT to MPI.
set(suite_all_but_mpi "${suite_all}:Settings.CaseAndSpaces*")

if(GRIDLOOM_UCX_ABSENCE)
  set(suite_bootstrap_direct "Bootstraps.*:Transposes.Random*:Halos.Random*")
  gridloom_add_bootstrap_run(host brief 5 bootstrap_direct 5)
else()
  gridloom_add_bootstrap_run(host brief 4 bootstrap 5 ${two_per_node})
  gridloom_add_bootstrap_run(host direct 5 all_but_mpi 10)
  gridloom_add_bootstrap_run(host network 4 calls 5 ${network})
  gridloom_add_bootstrap_run(host stopped 4 stopped 100 ${two_per_node})
  gridloom_add_bootstrap_run(host leaks 3 leaks 100)
  gridloom_add_bootstrap_run(standin direct 4 core 5)
  gridloom_add_bootstrap_run(standin ucx 4 ucx_mixed 5 ${ucx} ${two_per_node})
endif()
if(GRIDLOOM_HAS_NVSHMEM)
  gridloom_add_bootstrap_run(standin nvshmem 4 vendor 5 ${nvshmem} ${network})
endif()
if(GRIDLOOM_HAS_NCCL)
  gridloom_add_bootstrap_run(standin nccl 4 nccl 5 ${nccl} ${network})
endif()
