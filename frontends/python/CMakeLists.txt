# The Python package. A build leaves it in python/gridloom, ready for PYTHONPATH, and a wheel is the
# install component `python`.
option(GRIDLOOM_BUILD_PYTHON "Build the Python package, for Python_EXECUTABLE" OFF)
if(NOT GRIDLOOM_BUILD_PYTHON)
  return()
endif()

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)
gridloom_found(Python "${Python_VERSION} at ${Python_EXECUTABLE}")

set(package ${PROJECT_BINARY_DIR}/python/gridloom)
file(GLOB sources CONFIGURE_DEPENDS gridloom/*.py gridloom/*.pyi gridloom/py.typed)
list(TRANSFORM sources REPLACE ".*/" ${package}/ OUTPUT_VARIABLE copies)
add_custom_command(OUTPUT ${copies} DEPENDS ${sources} COMMENT "Copying the Python sources"
  COMMAND ${CMAKE_COMMAND} -E make_directory ${package}
  COMMAND ${CMAKE_COMMAND} -E copy ${sources} ${package})
add_custom_target(gridloom_python ALL DEPENDS ${copies})

set(module gridloom_python_core)
nanobind_add_module(${module} NOMINSIZE NB_DOMAIN gridloom NB_SUPPRESS_WARNINGS
  bindings/core.cpp bindings/arrays.cpp bindings/fft.cpp bindings/form.cpp bindings/options.cpp
  bindings/plans.cpp bindings/reduce.cpp bindings/staged.cpp)
target_link_libraries(${module} PRIVATE gridloom fmt::fmt gridloom_warnings)
target_compile_definitions(${module} PRIVATE
  GRIDLOOM_DLPACK_GPU=$<IF:$<STREQUAL:${GRIDLOOM_GPU},hip>,rocm,cuda>)
# A call spends too little time here for more optimisation to repay its compile time.
target_compile_options(${module} PRIVATE $<$<CONFIG:Release>:-O1>)
# A RUNPATH would hide the interpreter's own folders. Under conda, the system's older libstdc++
# would then be loaded, and PyTorch could not be imported afterwards.
target_link_options(${module} PRIVATE LINKER:--disable-new-dtags)
set_target_properties(${module} PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
add_dependencies(gridloom_python ${module})

if(SKBUILD)
  include(wheel.cmake)
endif()

add_library(gridloom_python_native MODULE EXCLUDE_FROM_ALL benchmark/native.cpp)
target_link_libraries(gridloom_python_native PRIVATE gridloom::gridloom gridloom_warnings)
