# The build's options, its compiler settings, and the summary that configuring ends with.

option(GRIDLOOM_BUILD_CLI "Build the gridloom command" ${PROJECT_IS_TOP_LEVEL})
option(GRIDLOOM_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(GRIDLOOM_BUILD_TESTS "Build the tests" OFF)
option(GRIDLOOM_WERROR "Treat warnings as errors" OFF)

# An optional part: ON fails if it cannot be built, and AUTO builds it if it can.
function(gridloom_optional name help)
  set(${name} AUTO CACHE STRING "${help}: ON, OFF or AUTO")
  set_property(CACHE ${name} PROPERTY STRINGS ON OFF AUTO)
  string(TOUPPER "${${name}}" value)
  if(value MATCHES "^(1|TRUE|YES)$")
    set(value ON)
  elseif(value MATCHES "^(0|FALSE|NO)$")
    set(value OFF)
  elseif(NOT value MATCHES "^(ON|OFF|AUTO)$")
    message(FATAL_ERROR "${name}=${${name}} is not valid; the valid values are ON, OFF and AUTO")
  endif()
  set(${name} ${value} PARENT_SCOPE)
endfunction()

function(gridloom_found part detail)
  set_property(GLOBAL APPEND_STRING PROPERTY gridloom_summary "\n     ${part}: ${detail}")
endfunction()

function(gridloom_missing option part reason)
  if(${option} STREQUAL "ON")
    message(FATAL_ERROR "${option}=ON, but ${reason}")
  endif()
  gridloom_found(${part} "not built: ${reason}")
endfunction()

# Adds each folder under `parent` that has a CMakeLists.txt, in alphabetical order.
function(gridloom_add_subdirectories parent)
  file(GLOB lists CONFIGURE_DEPENDS ${parent}/*/CMakeLists.txt)
  foreach(list ${lists})
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()

# Most of a compiler's time goes on headers, so the C++ files that `target` has so far are compiled
# a folder at a time. Their private names must therefore differ.
option(GRIDLOOM_UNITY "Compile the files of a folder together" ON)
function(gridloom_compile_by_folder target)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "[.]cpp$")
  foreach(source ${sources})
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE relative)
    cmake_path(GET relative PARENT_PATH folder)
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${GRIDLOOM_UNITY} UNITY_BUILD_MODE GROUP)
endfunction()

function(gridloom_print_summary)
  get_property(summary GLOBAL PROPERTY gridloom_summary)
  message(STATUS "Gridloom ${PROJECT_VERSION}, ${CMAKE_BUILD_TYPE}${summary}")
endfunction()

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

add_library(gridloom_warnings INTERFACE)
target_compile_options(gridloom_warnings INTERFACE
  $<$<COMPILE_LANGUAGE:CXX>:-Wall -Wextra -Wshadow $<$<BOOL:${GRIDLOOM_WERROR}>:-Werror>>)
