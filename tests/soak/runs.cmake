# `gridloom soak`, for tests/cli.

set(soaked CHECK prints EXPECT "Every cell was correct.* [1-9][0-9]* +with a peer on the network")
program_test(soak.host RANKS 4 RUN gridloom_cli soak --seed 1 --exchanges 4000 ${soaked})
program_test(soak.standin RANKS 3
  RUN gridloom_cli_standin soak --memory device --seed 2 --exchanges 500 ${soaked})
if(GRIDLOOM_HAS_NVSHMEM)
  set_property(TEST soak.standin APPEND PROPERTY
    ENVIRONMENT ${GRIDLOOM_STANDIN_NVSHMEM} CUDA_MPS_ACTIVE_THREAD_PERCENTAGE=25)
endif()
program_test(soak.long RANKS 5 RUN gridloom_cli soak --seconds 120 ${soaked})
set_tests_properties(soak.long PROPERTIES LABELS slow)

refusal_test(soak.refuses_episode_without_seed "--episode requires --seed"
  gridloom_cli soak --episode 3)
refusal_test(soak.refuses_no_exchanges "--exchanges: Value 0" gridloom_cli soak --exchanges 0)

add_library(soak_noisy_wire MODULE ${CMAKE_CURRENT_LIST_DIR}/noisy_wire.cpp)
target_link_libraries(soak_noisy_wire PRIVATE gridloom_headers)
add_test(NAME soak.finds_and_replays_a_wrong_cell
  COMMAND ${CMAKE_CURRENT_LIST_DIR}/replay.sh $<TARGET_FILE:soak_noisy_wire>
          ${MPIEXEC_EXECUTABLE} $<TARGET_FILE:gridloom_cli>)
set_tests_properties(soak.finds_and_replays_a_wrong_cell PROPERTIES
  ENVIRONMENT "${GRIDLOOM_MPI_ENVIRONMENT}" TIMEOUT 120)
