# A solver's project that knows only 2DECOMP&FFT, and only Fortran.
cmake_minimum_required(VERSION 3.22)
project(solver LANGUAGES Fortran)

find_package(decomp2d REQUIRED)
find_package(decomp2d REQUIRED)  # As a subfolder may.
if(NOT EXISTS ${2decomp_INCLUDE_DIR}/decomp_2d.mod)
  message(FATAL_ERROR "2decomp_INCLUDE_DIR = ${2decomp_INCLUDE_DIR} has no modules")
endif()

add_executable(solver solver.F90)
target_compile_definitions(solver PRIVATE ${PRECISION})
target_link_libraries(solver PRIVATE decomp2d)
install(TARGETS solver)
