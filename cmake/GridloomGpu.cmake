# Chooses the GPU toolkit, and sets GRIDLOOM_GPU to the folder of src/device that goes with it.

gridloom_optional(GRIDLOOM_CUDA "Build for NVIDIA GPUs")
option(GRIDLOOM_HIP "Build for AMD GPUs instead" OFF)
option(GRIDLOOM_ONE_ARCHITECTURE "Build only for this machine's GPU, or else portable code" OFF)
set(GRIDLOOM_GPU none)

if(GRIDLOOM_HIP)
  gridloom_missing(GRIDLOOM_CUDA CUDA "GRIDLOOM_HIP=ON, and a build serves one vendor")
  include(GridloomHip)
  return()
endif()

if(GRIDLOOM_CUDA STREQUAL "OFF")
  gridloom_found(CUDA "not built: GRIDLOOM_CUDA=OFF")
  return()
endif()

if(NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
  execute_process(
    COMMAND bash ${PROJECT_SOURCE_DIR}/scripts/find-nvcc.sh ${CUDAToolkit_ROOT} ${CMAKE_PREFIX_PATH}
    OUTPUT_VARIABLE nvcc OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(NOT nvcc)
    gridloom_missing(GRIDLOOM_CUDA CUDA "nvcc is not on the PATH, in CUDA_HOME or in /usr/local/cuda")
    return()
  endif()
  set(ENV{CUDACXX} ${nvcc})
endif()

# A toolkit that rejects this machine's C++ compiler must not stop a build that asked for AUTO.
include(CheckLanguage)
check_language(CUDA)
if(NOT CMAKE_CUDA_COMPILER)
  gridloom_missing(GRIDLOOM_CUDA CUDA "$ENV{CUDACXX} cannot compile a program here")
  unset(CMAKE_CUDA_COMPILER CACHE)
  return()
endif()

execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --version OUTPUT_VARIABLE banner)
string(REGEX MATCH "release ([0-9.]+)" release "${banner}")
set(release "${CMAKE_MATCH_1}")
if(release AND release VERSION_LESS 12)
  gridloom_missing(GRIDLOOM_CUDA CUDA "C++20 needs CUDA 12, and this is ${release}")
  return()
endif()

if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  # Machine code for Ampere, Hopper and, where the toolkit knows it, Blackwell. Any other GPU from
  # Turing on compiles the portable code.
  set(architectures 75-virtual 80-real 90-real)
  if(release VERSION_GREATER_EQUAL 12.8)
    list(APPEND architectures 100-real)
  endif()
  if(GRIDLOOM_ONE_ARCHITECTURE)
    execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
      OUTPUT_VARIABLE capabilities ERROR_QUIET)
    set(architectures 75-virtual)
    if(capabilities MATCHES "^(8\\.[069]|9\\.0)")
      string(REPLACE "." "" architectures ${CMAKE_MATCH_1})
    endif()
  endif()
  set(CMAKE_CUDA_ARCHITECTURES ${architectures})
endif()
enable_language(CUDA)
if(CMAKE_VERSION VERSION_LESS 3.25.2)  # These do not know that nvcc has C++20.
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
endif()
find_package(CUDAToolkit REQUIRED)
set(GRIDLOOM_GPU cuda)
gridloom_found(CUDA "${CUDAToolkit_VERSION} at ${CMAKE_CUDA_COMPILER}, for ${CMAKE_CUDA_ARCHITECTURES}")
