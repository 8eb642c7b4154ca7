cmake_minimum_required(VERSION 3.22)
project(gridloom VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Transposes and halo exchanges of distributed arrays, on CPUs and GPUs")

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(GNUInstallDirs)
include(GridloomOptions)

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)
find_package(Threads REQUIRED)
find_package(fmt 8 REQUIRED)
find_package(hwy REQUIRED)
include(GridloomGpu)

add_subdirectory(src)
if(GRIDLOOM_BUILD_CLI)
  add_subdirectory(cli)
endif()
if(GRIDLOOM_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(GRIDLOOM_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

include(GridloomInstall)
gridloom_print_summary()
