# Finding NVSHMEM and NCCL. These tests need neither of them, nor CUDA: their libraries are fakes
# for "CUDA 10", which no real library on this machine is built for.

set(src ${PROJECT_SOURCE_DIR}/src)
add_library(finding_search OBJECT ${src}/support/places.cpp ${src}/support/search.cpp
  ${src}/support/shared_library.cpp ${src}/transport/nvshmem/granularity.cpp)
target_link_libraries(finding_search PUBLIC gridloom_headers)

# The two finders, as a build for that major version of CUDA would have them.
function(add_finders target cuda)
  target_sources(${target} PRIVATE
    ${src}/transport/nvshmem/finder.cpp ${src}/transport/nccl/finder.cpp)
  target_compile_definitions(${target} PRIVATE
    GRIDLOOM_CUDA_MAJOR=${cuda} GRIDLOOM_FOLDER_AT_BUILD="")
  target_link_libraries(${target} PRIVATE finding_search)
endfunction()

add_executable(finding_probe probe.cpp)
add_finders(finding_probe 10)

# For real_versions.sh.
add_executable(finding_probe_cuda12 EXCLUDE_FROM_ALL probe.cpp)
add_finders(finding_probe_cuda12 12)

add_executable(finding_granularity_tests granularity_test.cpp)
add_finders(finding_granularity_tests 10)
target_link_libraries(finding_granularity_tests PRIVATE GTest::gtest_main)
add_test(NAME finding.granularity COMMAND finding_granularity_tests)

# `clue` is the text that tells which toolkit built it.
function(add_fake name clue)
  add_library(finding_fake_${name} MODULE fake.cpp)
  target_compile_definitions(finding_fake_${name} PRIVATE CLUE="${clue}")
endfunction()
add_fake(right "tools, release 10.1, +cuda10.1")
add_fake(wrong "tools, release 11.8, +cuda11.8")
add_fake(unmarked cudaGetDeviceProperties_v2)
add_fake(plugin "")
target_link_options(finding_fake_plugin PRIVATE LINKER:-soname,nvshmem_bootstrap_uid.so.3)

foreach(script layouts refusals)
  add_test(NAME finding.${script} COMMAND ${CMAKE_COMMAND}
    -DSCRATCH=${CMAKE_CURRENT_BINARY_DIR}/${script} -DPROBE=$<TARGET_FILE:finding_probe>
    -DRIGHT=$<TARGET_FILE:finding_fake_right> -DWRONG=$<TARGET_FILE:finding_fake_wrong>
    -DUNMARKED=$<TARGET_FILE:finding_fake_unmarked> -DPLUGIN=$<TARGET_FILE:finding_fake_plugin>
    -DGENERATOR=${CMAKE_GENERATOR} -DMAKE_PROGRAM=${CMAKE_MAKE_PROGRAM}
    -P ${CMAKE_CURRENT_SOURCE_DIR}/${script}.cmake)
endforeach()

# A transport that was asked for, or that the summary reported, must be in the library.
foreach(name nvshmem nccl)
  string(TOUPPER ${name} NAME)
  if(TARGET gridloom_cli AND (GRIDLOOM_HAS_${NAME} OR GRIDLOOM_${NAME} STREQUAL "ON"))
    add_test(NAME finding.${name}_is_built COMMAND gridloom_cli info)
    set_tests_properties(finding.${name}_is_built PROPERTIES
      ENVIRONMENT "${GRIDLOOM_MPI_ENVIRONMENT}"
      PASS_REGULAR_EXPRESSION "transport ${name} +(not )?usable"
      FAIL_REGULAR_EXPRESSION "found no ${NAME}")
  endif()
endforeach()
