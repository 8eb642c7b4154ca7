# Jobs on two hosts that share a network and nothing else that the library uses.

add_executable(gridloom_hosts_probe probe.cpp)
target_include_directories(gridloom_hosts_probe PRIVATE ..)
target_link_libraries(gridloom_hosts_probe PRIVATE gridloom_internal)
set(probe $<TARGET_FILE:gridloom_hosts_probe>)

function(hosts_test transport name per_host)
  set(test hosts.${transport}.${name})
  add_test(NAME ${test}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/launch.sh ${MPIEXEC_EXECUTABLE} ${per_host} ${ARGN})
  set_tests_properties(${test} PROPERTIES
    ENVIRONMENT GRIDLOOM_TRANSPORT=${transport} SKIP_RETURN_CODE 77 RUN_SERIAL ON TIMEOUT 120)
endfunction()

set(transports mpi)
if(NOT GRIDLOOM_UCX_ABSENCE)
  list(APPEND transports ucx)
endif()

foreach(transport IN LISTS transports)
  hosts_test(${transport} routes 2 ${probe} routes)
  hosts_test(${transport} suites 2 ${program_host} --repeat-percent=5
    --gtest_filter=*.Random*:Overlap.*:Refusals.Short*:Windows.ASignal*:Windows.ABarrier*)
  foreach(fault kill cut)
    # Otherwise the launcher ends the job as soon as a rank dies.
    hosts_test(${transport} ${fault} 1 --enable-recovery ${probe} ${fault})
    set_tests_properties(hosts.${transport}.${fault} PROPERTIES
      PASS_REGULAR_EXPRESSION "in time [^\n]* on rank 0: [^\n]*rank 1")
  endforeach()
endforeach()

# Without MPI, host messages cross on UCX too, and `auto` chooses it.
if(NOT GRIDLOOM_UCX_ABSENCE)
  hosts_test(auto bootstrap.routes 2 ${probe} routes --bootstrap)
  hosts_test(auto bootstrap.suites 2 ${program_host} --bootstrap --repeat-percent=5
    --gtest_filter=Bootstraps.*:*.Random*:Refusals.Short*:Absence.*)
  foreach(fault kill cut)
    hosts_test(auto bootstrap.${fault} 1 --enable-recovery ${probe} ${fault} --bootstrap)
    set_tests_properties(hosts.auto.bootstrap.${fault} PROPERTIES LABELS slow
      PASS_REGULAR_EXPRESSION "in time [^\n]* on rank 0: [^\n]*rank 1")
  endforeach()
  set_tests_properties(hosts.auto.bootstrap.suites PROPERTIES LABELS slow)
endif()
