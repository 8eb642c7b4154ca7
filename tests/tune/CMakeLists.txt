# The autotuner, reports and profiler ranges.

target_sources(gridloom_unit_tests PRIVATE file_test.cpp search_test.cpp)
target_compile_definitions(gridloom_unit_tests PRIVATE
  GRIDLOOM_TUNING_SAMPLE="${CMAKE_CURRENT_SOURCE_DIR}/version_1.json")
target_sources(gridloom_suites PRIVATE fft_test.cpp report_test.cpp tuner_test.cpp)

set(suite_tuning "Tuner.*:Reports.*")
gridloom_add_run(host tuning 6 tuning 100)
gridloom_add_run(standin tuning 4 tuning 100 CUDA_MPS_ACTIVE_THREAD_PERCENTAGE=25)

# NVTX needs no GPU, so a profiler that prints what it is told can watch any program.
if(GRIDLOOM_NVTX_FOLDER AND GRIDLOOM_GPU STREQUAL "cuda")
  add_library(gridloom_profiler MODULE profiler.cpp)
  target_include_directories(gridloom_profiler SYSTEM PRIVATE ${GRIDLOOM_NVTX_FOLDER})
  set(suite_ranges "Reports.AreOffByDefault")
  gridloom_add_run(host nvtx 1 ranges 100 NVTX_INJECTION64_PATH=$<TARGET_FILE:gridloom_profiler>)
  set_tests_properties(host.nvtx PROPERTIES PASS_REGULAR_EXPRESSION
    "<Transpose #1<plan>><Transpose #1<start><finish>><Transpose #1<start>><Transpose #1<finish>>")
endif()
