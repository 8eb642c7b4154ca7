# The command line and the examples, run as a user would run them.

set(cli_dir ${PROJECT_SOURCE_DIR}/cli)

# The command line on the emulated GPU, so that its device path is tested on any machine.
add_executable(gridloom_cli_standin ${cli_dir}/main.cpp $<TARGET_OBJECTS:gridloom_cli_objects>)
target_include_directories(gridloom_cli_standin PRIVATE ${cli_dir})
target_link_libraries(gridloom_cli_standin PRIVATE gridloom_soak gridloom_trials gridloom_standin gridloom_warnings)

add_executable(cli_wrong_cell wrong_cell.cpp $<TARGET_OBJECTS:gridloom_cli_objects>)
target_include_directories(cli_wrong_cell PRIVATE ${cli_dir})
target_link_libraries(cli_wrong_cell PRIVATE gridloom_internal gridloom_warnings)

# program_test(NAME RANKS n RUN target args... [CHECK script] [EXPECT text] [GPU])
#
# Runs a program on n ranks, or with no launcher for 0. It must succeed, unless a script in
# checks/ runs and judges it; the script gets PROGRAM and EXPECT. A GPU test skips without one.
function(program_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "GPU" "RANKS;CHECK;EXPECT" "RUN")
  list(POP_FRONT arg_RUN target)
  set(command $<TARGET_FILE:${target}> ${arg_RUN})
  if(arg_RANKS GREATER 0)
    list(PREPEND command
      ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${arg_RANKS} ${MPIEXEC_PREFLAGS})
  endif()
  if(arg_CHECK)
    add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} "-DPROGRAM=${command}" "-DEXPECT=${arg_EXPECT}"
      -P ${CMAKE_CURRENT_SOURCE_DIR}/checks/${arg_CHECK}.cmake)
  else()
    add_test(NAME ${name} COMMAND ${command})
  endif()
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${GRIDLOOM_MPI_ENVIRONMENT}" TIMEOUT 300)
  if(arg_GPU)
    set_tests_properties(${name} PROPERTIES LABELS gpu SKIP_REGULAR_EXPRESSION "needs a GPU")
  endif()
endfunction()

# The program must fail, and say `message` exactly once.
function(refusal_test name message)
  program_test(${name} RANKS 2 CHECK refuses EXPECT "${message}" RUN ${ARGN})
endfunction()

# Each process that torchrun starts would be a job of its own.
function(torchrun_test name)
  program_test(${name} RANKS 0 CHECK refuses EXPECT "torchrun[^\n]*" RUN ${ARGN})
  set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT
    TORCHELASTIC_RUN_ID=none WORLD_SIZE=4 LOCAL_WORLD_SIZE=4 RANK=0)
endfunction()
torchrun_test(cli.refuses_part_of_a_job gridloom_cli bench halo --size 8)
torchrun_test(example.05_heat.refuses_part_of_a_job 05_heat --size 8)

add_test(NAME scripts.foreign_venv COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/checks/foreign_venv.sh
  ${PROJECT_SOURCE_DIR}/scripts/install-python.sh)

include(command_line.cmake)
include(plan.cmake)
include(tune.cmake)
include(examples.cmake)
include(../soak/runs.cmake)
