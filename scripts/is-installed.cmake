# Fails unless the build would find PACKAGE, nvshmem or nccl, for the major version CUDA.
cmake_minimum_required(VERSION 3.22)
include(${CMAKE_CURRENT_LIST_DIR}/../cmake/GridloomSearch.cmake)

gridloom_search(${PACKAGE} ${CUDA})
if(found_problem)
  message(FATAL_ERROR "${found_problem}")
endif()
