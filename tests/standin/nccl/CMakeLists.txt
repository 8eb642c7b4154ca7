# A strict NCCL for the stand-in GPU, which a HIP build names as RCCL. A test loads it by putting
# ${GRIDLOOM_STANDIN_NCCL} in its environment.
set(home ${CMAKE_CURRENT_BINARY_DIR}/home)
add_library(gridloom_standin_nccl SHARED communicator.cpp nccl.cpp)
target_include_directories(gridloom_standin_nccl PRIVATE ../.. ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(gridloom_standin_nccl PRIVATE gridloom_warnings fmt::fmt Threads::Threads)
set_target_properties(gridloom_standin_nccl PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${home}/lib CXX_VISIBILITY_PRESET default)
add_dependencies(gridloom_standin gridloom_standin_nccl)

if(GRIDLOOM_GPU STREQUAL "cuda")
  set(GRIDLOOM_STANDIN_NCCL NCCL_HOME=${home} CACHE INTERNAL "")
  set_target_properties(gridloom_standin_nccl PROPERTIES OUTPUT_NAME nccl SOVERSION 2)
  target_sources(gridloom_standin_nccl PRIVATE abi_check.cpp)
  target_link_libraries(gridloom_standin_nccl PRIVATE gridloom_nccl_headers)
else()
  set(GRIDLOOM_STANDIN_NCCL ROCM_PATH=${home} CACHE INTERNAL "")
  set_target_properties(gridloom_standin_nccl PROPERTIES OUTPUT_NAME rccl SOVERSION 1)
  if(GRIDLOOM_BUILD_CLI)
    add_test(NAME hip.loads_rccl COMMAND gridloom_cli info)
    set_tests_properties(hip.loads_rccl PROPERTIES ENVIRONMENT ${GRIDLOOM_STANDIN_NCCL}
      PASS_REGULAR_EXPRESSION "transport nccl[^\n]*RCCL 2[.]28[.]0 at [^\n]*/librccl[.]so[.]1")
  endif()
endif()
