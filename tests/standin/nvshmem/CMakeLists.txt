# A strict NVSHMEM for the stand-in GPU. On one machine the real library only copies, which forgives
# what a network does not. A test loads this one by putting ${GRIDLOOM_STANDIN_NVSHMEM} in its
# environment, and may add:
#   GRIDLOOM_STANDIN_NVSHMEM_NODE      nvshmem_ptr maps each run of this many ranks (1)
#   GRIDLOOM_STANDIN_NVSHMEM_VERSION   the version that it reports (that of the headers)
#   GRIDLOOM_STANDIN_NVSHMEM_DELAY_MS  the longest that it holds back a put (3)
#   GRIDLOOM_STANDIN_TIME_SLICED       1 leaves it as limited as NVSHMEM is without MPS
#   NVSHMEM_MAX_TEAMS                  every team, the world too, uses two of these (32)
# It also follows GRIDLOOM_STANDIN_GPU, and NVSHMEM's own settings for its network and its heap.
set(home ${CMAKE_CURRENT_BINARY_DIR}/home)
set(GRIDLOOM_STANDIN_NVSHMEM NVSHMEM_HOME=${home} CACHE INTERNAL "")

add_library(gridloom_standin_nvshmem SHARED
  collectives.cpp heap.cpp job.cpp network.cpp puts.cpp startup.cpp teams.cpp)
target_include_directories(gridloom_standin_nvshmem PRIVATE ../.. ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(gridloom_standin_nvshmem PRIVATE
  gridloom_nvshmem_headers gridloom_warnings fmt::fmt Threads::Threads)
set_target_properties(gridloom_standin_nvshmem PROPERTIES OUTPUT_NAME nvshmem_host SOVERSION 3
  LIBRARY_OUTPUT_DIRECTORY ${home}/lib CXX_VISIBILITY_PRESET default)
add_dependencies(gridloom_standin gridloom_standin_nvshmem)

add_executable(gridloom_standin_nvshmem_tests self_test.cpp)
target_include_directories(gridloom_standin_nvshmem_tests PRIVATE ../..)
target_link_libraries(gridloom_standin_nvshmem_tests PRIVATE
  gridloom_standin gridloom_nvshmem_headers GTest::gtest_main)
add_test(NAME standin.nvshmem_is_strict COMMAND gridloom_standin_nvshmem_tests)
set_tests_properties(standin.nvshmem_is_strict PROPERTIES
  ENVIRONMENT ${GRIDLOOM_STANDIN_NVSHMEM} TIMEOUT 120)
