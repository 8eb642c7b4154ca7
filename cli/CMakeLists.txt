find_package(CLI11 2.1 REQUIRED)

# Everything but main, compiled once: the tests link the same objects to an emulated GPU.
add_library(gridloom_cli_objects OBJECT
  arguments.cpp
  info.cpp
  json.cpp
  world.cpp
  bench/backend.cpp
  bench/baseline/alltoall.cpp
  bench/baseline/host_loops.cpp
  bench/baseline/neighbours.cpp
  bench/baseline/packing.cpp
  bench/baseline/synchronised_puts.cpp
  bench/bench.cpp
  bench/case.cpp
  bench/copy_limit.cpp
  bench/delay.cpp
  bench/fft/baselines.cpp
  bench/fft/check.cpp
  bench/fft/workload.cpp
  bench/halo.cpp
  bench/halo_variants.cpp
  bench/machine.cpp
  bench/oracle.cpp
  bench/reduce.cpp
  bench/table.cpp
  bench/timing.cpp
  bench/transpose.cpp
  plan/forecast.cpp
  plan/job.cpp
  plan/plan.cpp
  tune/command.cpp
  tune/ranking.cpp)
gridloom_compile_by_folder(gridloom_cli_objects)
target_include_directories(gridloom_cli_objects PRIVATE .)
target_link_libraries(gridloom_cli_objects
  PRIVATE gridloom_internal gridloom_warnings CLI11::CLI11 nlohmann_json::nlohmann_json)

add_executable(gridloom_cli main.cpp $<TARGET_OBJECTS:gridloom_cli_objects>)
target_include_directories(gridloom_cli PRIVATE .)
target_link_libraries(gridloom_cli PRIVATE gridloom_soak gridloom_trials gridloom_internal gridloom_warnings)
set_target_properties(gridloom_cli PROPERTIES OUTPUT_NAME gridloom)

install(TARGETS gridloom_cli)
