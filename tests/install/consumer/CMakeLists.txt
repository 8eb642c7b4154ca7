# A user's project, which knows Gridloom only as an installed package.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

find_package(gridloom REQUIRED)

add_executable(transpose transpose.cpp)
target_link_libraries(transpose PRIVATE gridloom::gridloom)

# Each public header must compile alone.
get_target_property(include_dir gridloom::gridloom INTERFACE_INCLUDE_DIRECTORIES)
file(GLOB headers RELATIVE ${include_dir} ${include_dir}/gridloom/*.hpp)
foreach(header IN LISTS headers)
  file(CONFIGURE OUTPUT ${header}.cpp CONTENT "#include <${header}>\n")
  list(APPEND sources ${PROJECT_BINARY_DIR}/${header}.cpp)
endforeach()
add_library(headers OBJECT ${sources})
target_link_libraries(headers PRIVATE gridloom::gridloom)
