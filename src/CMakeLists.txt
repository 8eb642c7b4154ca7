# Optional parts are chosen here, by which files are compiled.

add_library(gridloom_headers INTERFACE)
target_include_directories(gridloom_headers INTERFACE ${PROJECT_SOURCE_DIR}/include .)
target_link_libraries(gridloom_headers INTERFACE
  MPI::MPI_CXX fmt::fmt hwy::hwy nlohmann_json::nlohmann_json Threads::Threads
  ${CMAKE_DL_LIBS} gridloom_warnings)

# All that is the same with any GPU, or none.
file(GLOB common CONFIGURE_DEPENDS
  support/*.cpp geometry/*.cpp schedule/*.cpp device/*.cpp kernels/*.cpp kernels/host/*.cpp
  kernels/fft/*.cpp kernels/host_fft/*.cpp kernels/gpu_fft/*.cpp
  group/*.cpp symmetric/*.cpp transport/*.cpp transport/mpi/*.cpp
  executor/*.cpp executor/*/*.cpp api/*.cpp tune/*.cpp io/*.cpp)
add_library(gridloom_common OBJECT ${common}
  kernels/gpu/gpu_copy.cpp kernels/gpu/gpu_sums.cpp kernels/gpu/tasks.cpp
  kernels/reduce/host.cpp kernels/reduce/host_loops.cpp kernels/reduce/walk.cpp)
target_link_libraries(gridloom_common PUBLIC gridloom_headers)
gridloom_add_ucx(gridloom_common)
set_source_files_properties(api/context.cpp PROPERTIES
  COMPILE_DEFINITIONS GRIDLOOM_VERSION="${PROJECT_VERSION}")

# A transport on a vendor's library is its whole folder, or else only the absent.cpp in it.
foreach(name nvshmem nccl)
  string(TOUPPER ${name} NAME)
  file(GLOB sources CONFIGURE_DEPENDS transport/${name}/*.cpp)
  if(GRIDLOOM_HAS_${NAME})
    list(FILTER sources EXCLUDE REGEX "/absent[.]cpp$")
    if(GRIDLOOM_GPU STREQUAL "hip")
      list(FILTER sources EXCLUDE REGEX "/finder[.]cpp$")
    else()
      list(FILTER sources EXCLUDE REGEX "/rccl_finder[.]cpp$")
    endif()
    set_property(SOURCE transport/${name}/finder.cpp PROPERTY COMPILE_DEFINITIONS
      GRIDLOOM_CUDA_MAJOR=${CUDAToolkit_VERSION_MAJOR}
      GRIDLOOM_FOLDER_AT_BUILD="${GRIDLOOM_${NAME}_FOLDER}")
  else()
    list(FILTER sources INCLUDE REGEX "/absent[.]cpp$")
  endif()
  target_sources(gridloom_common PRIVATE ${sources})
endforeach()

if(GRIDLOOM_HAS_NVSHMEM)
  target_link_libraries(gridloom_common PRIVATE gridloom_nvshmem_headers)
endif()

# Highway includes the first three once for each target. Tests link their own in place of the others.
set_source_files_properties(kernels/host/simd.cpp kernels/host_fft/vectors.cpp
  kernels/reduce/host_loops.cpp executor/direct/host.cpp symmetric/host_pages.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# The butterflies leave it to the compiler to fuse their multiplications and additions.
set_property(SOURCE kernels/host_fft/vectors.cpp PROPERTY COMPILE_OPTIONS -ffp-contract=fast)
# These loops leave it to the compiler to vectorise them, which at -O2 it would not.
set_property(SOURCE kernels/reduce/host_loops.cpp PROPERTY COMPILE_OPTIONS -ftree-vectorize)

if(GRIDLOOM_GPU STREQUAL "cuda")
  find_path(GRIDLOOM_NVTX_FOLDER nvtx3/nvToolsExt.h PATHS ${CUDAToolkit_INCLUDE_DIRS} NO_DEFAULT_PATH)
endif()
if(GRIDLOOM_GPU STREQUAL "cuda" AND GRIDLOOM_NVTX_FOLDER)
  target_sources(gridloom_common PRIVATE device/trace/nvtx.cpp)
  set_property(SOURCE device/trace/nvtx.cpp PROPERTY COMPILE_OPTIONS -isystem ${GRIDLOOM_NVTX_FOLDER})
  gridloom_found(NVTX "at ${GRIDLOOM_NVTX_FOLDER}")
else()
  target_sources(gridloom_common PRIVATE device/trace/none.cpp)
endif()

gridloom_compile_by_folder(gridloom_common)

file(GLOB device CONFIGURE_DEPENDS device/${GRIDLOOM_GPU}/*.cpp)
add_library(gridloom_device OBJECT ${device})
target_link_libraries(gridloom_device PUBLIC gridloom_headers)
file(GLOB either_vendor CONFIGURE_DEPENDS device/vendor/*.cpp)
set(kernels kernels/gpu/kernel.cu kernels/gpu_fft/single.cu kernels/gpu_fft/double.cu
  kernels/reduce/reduce.cu)
if(GRIDLOOM_GPU STREQUAL "cuda")
  target_sources(gridloom_device PRIVATE ${either_vendor} ${kernels})
  set_source_files_properties(device/vendor/fft.cpp PROPERTIES
    COMPILE_DEFINITIONS GRIDLOOM_CUDA_FOLDER="${CUDAToolkit_LIBRARY_DIR}")
  target_include_directories(gridloom_device PRIVATE device/cuda)
  target_compile_options(gridloom_device PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr>)
  target_link_libraries(gridloom_device PUBLIC CUDA::cudart_static)
elseif(GRIDLOOM_GPU STREQUAL "hip")
  target_sources(gridloom_device PRIVATE ${either_vendor})
  target_include_directories(gridloom_device PRIVATE device/hip)
  foreach(source ${kernels})
    gridloom_add_hip_source(gridloom_device ${source})
  endforeach()
else()
  target_sources(gridloom_device PRIVATE kernels/gpu/no_kernel.cpp kernels/reduce/no_kernel.cpp)
endif()

# For the command line and the tests, which use internal headers.
add_library(gridloom_internal STATIC)
target_link_libraries(gridloom_internal PUBLIC gridloom_common gridloom_device)

add_library(gridloom SHARED)
add_library(gridloom::gridloom ALIAS gridloom)
target_link_libraries(gridloom PUBLIC MPI::MPI_CXX
  PRIVATE $<BUILD_INTERFACE:gridloom_common> $<BUILD_INTERFACE:gridloom_device>)
target_include_directories(gridloom PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(gridloom PUBLIC cxx_std_20)
# It is never unloaded, because the watchdog's thread may still be running.
target_link_options(gridloom PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-z,nodelete)
set_target_properties(gridloom PROPERTIES VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

# The FFTs are part of that library. `gridloom::fft` and `-lgridloom_fft` are other names for it.
add_library(gridloom_fft INTERFACE)
add_library(gridloom::fft ALIAS gridloom_fft)
target_link_libraries(gridloom_fft INTERFACE gridloom)
set_target_properties(gridloom_fft PROPERTIES EXPORT_NAME fft)
install(TARGETS gridloom_fft EXPORT gridloom)
set(link $<TARGET_FILE_DIR:gridloom>/libgridloom_fft.so)
add_custom_command(TARGET gridloom POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E create_symlink $<TARGET_SONAME_FILE_NAME:gridloom> ${link})
install(FILES ${link} TYPE LIB)
