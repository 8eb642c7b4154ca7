# A solver on the emulated GPU, as NAME_standin.
function(solver_on_standin name)
  set(launcher ${PROJECT_SOURCE_DIR}/examples/${name}/gpu.cu)
  set_source_files_properties(${launcher} PROPERTIES LANGUAGE CXX)
  add_executable(${name}_standin ${launcher})
  target_include_directories(${name}_standin PRIVATE standin ..)
  target_link_libraries(${name}_standin PRIVATE ${name}_objects example_common gridloom_standin)
endfunction()

foreach(ranks 1 6)
  foreach(example 01_first_transpose 02_halo_overlap 03_bricks 06_one_sided)
    program_test(example.${example}.${ranks} RANKS ${ranks} RUN ${example})
  endforeach()
  program_test(example.05_heat.${ranks} RANKS ${ranks} RUN 05_heat --size 25 --steps 10)
endforeach()

set(heat_refined
  CHECK second_order EXPECT "--size 15 --steps 4|--size 31 --steps 8|--size 63 --steps 16")
solver_on_standin(05_heat)
program_test(example.05_heat.empty_ranks RANKS 7 RUN 05_heat --size 5 --steps 3)
program_test(example.05_heat.second_order RANKS 4 RUN 05_heat ${heat_refined})
program_test(example.05_heat.standin RANKS 4 RUN 05_heat_standin --device --size 25 --steps 10)
refusal_test(example.05_heat.refuses_size "--size = .many. is not valid" 05_heat --size many)

if(GRIDLOOM_GPU STREQUAL "cuda")
  program_test(example.04_gpu_graph RANKS 4 RUN 04_gpu_graph GPU)
  program_test(example.06_one_sided.gpu RANKS 4 RUN 06_one_sided --device GPU)
  program_test(example.05_heat.gpu RANKS 4 RUN 05_heat --device ${heat_refined} GPU)
else()
  refusal_test(example.05_heat.refuses_device "built without CUDA" 05_heat --device)
endif()

set(poisson_refined CHECK second_order
  EXPECT "--nx 37 --ny 29 --nz 23|--nx 74 --ny 58 --nz 46|--nx 148 --ny 116 --nz 92")
program_test(example.07_poisson.periodic RANKS 6 RUN 07_poisson --solves 1 ${poisson_refined})
program_test(example.07_poisson.walls RANKS 4 RUN 07_poisson --solves 1 --side-walls
  ${poisson_refined})
program_test(example.07_poisson.1 RANKS 1 RUN 07_poisson --side-walls --nx 32 --ny 24 --nz 16)
program_test(example.07_poisson.empty_ranks RANKS 11 RUN 07_poisson --nx 9 --ny 8 --nz 10)
solver_on_standin(07_poisson)
program_test(example.07_poisson.periodic.standin RANKS 3
  RUN 07_poisson_standin --device --nx 54 --ny 38 --nz 34 --solves 2)
program_test(example.07_poisson.walls.standin RANKS 4
  RUN 07_poisson_standin --device --nx 54 --ny 38 --nz 34 --solves 2 --side-walls)
refusal_test(example.07_poisson.refuses_nz "--nz = .0. is not valid: it must be from 8" 07_poisson --nz 0)

function(vortex_test name ranks check)
  program_test(example.08_taylor_green.${name} RANKS ${ranks} CHECK vortex_${check}
    EXPECT ${CMAKE_CURRENT_BINARY_DIR}/vortex.${name} ${ARGN})
endfunction()

function(vortex_refusal name ranks message)
  program_test(example.08_taylor_green.refuses_${name} RANKS ${ranks}
    CHECK refuses EXPECT "${message}" RUN 08_taylor_green ${ARGN})
endfunction()

vortex_test(reference 2 reference RUN 08_taylor_green)
vortex_test(restart 4 restart RUN 08_taylor_green)
set_tests_properties(example.08_taylor_green.restart PROPERTIES LABELS slow)
vortex_test(files 2 files RUN 08_taylor_green)
solver_on_standin(08_taylor_green)
if(GRIDLOOM_HAS_NVSHMEM)
  vortex_test(reference.nvshmem 4 reference RUN 08_taylor_green_standin --device)
  set(test example.08_taylor_green.reference.nvshmem)
  set_tests_properties(${test} PROPERTIES LABELS slow TIMEOUT 900)
  set_property(TEST ${test} APPEND PROPERTY ENVIRONMENT ${GRIDLOOM_STANDIN_NVSHMEM}
    GRIDLOOM_TRANSPORT=nvshmem GRIDLOOM_RANKS_PER_NODE=1 GRIDLOOM_STANDIN_GPU=ampere
    GRIDLOOM_STANDIN_OWN_GPUS=1 GRIDLOOM_STANDIN_NVSHMEM_DELAY_MS=1
    NVSHMEM_REMOTE_TRANSPORT=libfabric)
endif()
vortex_test(restart.standin 4 restart RUN 08_taylor_green_standin --device)
program_test(example.08_taylor_green.empty_ranks RANKS 7 RUN 08_taylor_green --size 5 --end 0.1
  CHECK prints EXPECT "0.100  energy 0.12495")
vortex_refusal(option 0 "unknown option --sise" --sise 32)
vortex_refusal(value 0 "--csv needs a value" --csv --restart)
vortex_refusal(dt 0 "--dt needs a number above 0" --dt -1)
vortex_refusal(box 0 "--size needs the side of a cube" --size 32x32x16)
vortex_refusal(restart 0 "--restart needs --checkpoint" --restart)
vortex_refusal(checkpoint 2 "there is no checkpoint" --size 8 --restart --checkpoint absent)
vortex_refusal(csv 2 "cannot write absent/run.csv" --size 8 --csv absent/run.csv)
vortex_refusal(instability 2 "the energy has grown" --size 16 --dt 5 --end 500)

if(GRIDLOOM_GPU STREQUAL "cuda")
  program_test(example.07_poisson.gpu RANKS 4 RUN 07_poisson --device ${poisson_refined} GPU)
  program_test(example.07_poisson.walls.gpu RANKS 4 RUN 07_poisson --device --side-walls
    ${poisson_refined} GPU)
  vortex_test(reference.gpu 4 reference RUN 08_taylor_green --device GPU)
  vortex_test(restart.gpu 4 restart RUN 08_taylor_green --device GPU)
endif()
