# Finds HIP. Kernels are compiled by calling hipcc, because CMake's own HIP language does not accept
# the layout of Debian's packages. Everything else is compiled as in any other build.

set(GRIDLOOM_HIP_ARCHITECTURES gfx90a CACHE STRING "AMD GPU architectures, as a list")
set(rocm HINTS ENV ROCM_PATH ENV HIP_PATH PATHS /opt/rocm)
find_program(GRIDLOOM_HIPCC hipcc ${rocm} PATH_SUFFIXES bin)
find_path(GRIDLOOM_HIP_INCLUDE_DIR hip/hip_runtime_api.h ${rocm} PATH_SUFFIXES include)
find_library(GRIDLOOM_HIP_LIBRARY amdhip64 ${rocm} PATH_SUFFIXES lib)
if(NOT GRIDLOOM_HIPCC OR NOT GRIDLOOM_HIP_INCLUDE_DIR OR NOT GRIDLOOM_HIP_LIBRARY)
  message(FATAL_ERROR "GRIDLOOM_HIP=ON, but hipcc, HIP's headers or libamdhip64 are not in "
                      "ROCM_PATH, in /opt/rocm or among the system's")
endif()

add_library(gridloom_hip_runtime INTERFACE IMPORTED)
target_include_directories(gridloom_hip_runtime INTERFACE ${GRIDLOOM_HIP_INCLUDE_DIR})
target_compile_definitions(gridloom_hip_runtime INTERFACE __HIP_PLATFORM_AMD__)
target_link_libraries(gridloom_hip_runtime INTERFACE ${GRIDLOOM_HIP_LIBRARY})

# Compiles `source` with the include directories of `target`, and links it into `target`.
function(gridloom_add_hip_source target source)
  cmake_path(GET source STEM name)
  set(object ${CMAKE_CURRENT_BINARY_DIR}/${name}.hip.o)
  list(TRANSFORM GRIDLOOM_HIP_ARCHITECTURES PREPEND --offload-arch= OUTPUT_VARIABLE architectures)
  set(includes "$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>")
  # Naming the system's own folder would break the order of the standard library's headers.
  set(includes "$<FILTER:${includes},EXCLUDE,^/usr/include$>")
  add_custom_command(OUTPUT ${object}
    COMMAND ${GRIDLOOM_HIPCC} ${architectures} -std=c++20 -O3 -fPIC -fvisibility=hidden
            -Wall -Wextra -Wshadow $<$<BOOL:${GRIDLOOM_WERROR}>:-Werror>
            "-I$<JOIN:${includes},;-I>"
            -MD -MF ${object}.d -x hip -c ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${object}
    DEPENDS ${source} DEPFILE ${object}.d COMMENT "Building HIP object ${source}"
    COMMAND_EXPAND_LISTS VERBATIM)
  # An object library passes on only what it has compiled itself, so this goes in an archive.
  add_library(${target}_${name} STATIC ${object})
  set_target_properties(${target}_${name} PROPERTIES LINKER_LANGUAGE CXX)
  target_link_libraries(${target} PRIVATE ${target}_${name} gridloom_hip_runtime)
endfunction()

set(GRIDLOOM_GPU hip)
gridloom_found(HIP "${GRIDLOOM_HIPCC}, for ${GRIDLOOM_HIP_ARCHITECTURES}; never run on an AMD GPU")
