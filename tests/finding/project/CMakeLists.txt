# Gridloom's search for NVSHMEM and NCCL on its own, with a toolkit that does not exist.
cmake_minimum_required(VERSION 3.22)
project(finding LANGUAGES NONE)

set(GRIDLOOM_GPU cuda CACHE STRING "")
set(CUDAToolkit_VERSION_MAJOR 10)

list(APPEND CMAKE_MODULE_PATH ${CMAKE_CURRENT_SOURCE_DIR}/../../../cmake)
include(GridloomOptions)
include(GridloomNvshmem)
include(GridloomNccl)
gridloom_print_summary()
