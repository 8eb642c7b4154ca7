# The library with its device layer emulated on the CPU, so that the GPU paths, kernel included, are
# tested where there is no GPU. A test may set:
#   GRIDLOOM_STANDIN_GPU          hopper, ampere, grace or amd, as in model.hpp (hopper)
#   GRIDLOOM_STANDIN_FFT_FAILS    if set, the vendor's FFT refuses to run
#   GRIDLOOM_STANDIN_OWN_GPUS     1 gives each rank a GPU of its own
#   GRIDLOOM_STANDIN_TIME_SLICED  1 has ranks take turns on their GPU, as without MPS
#   GRIDLOOM_STANDIN_UNMAPPABLE   all, or the one rank that cannot map its peers' memory
add_library(gridloom_standin STATIC
  fft.cpp fft_double.cpp fft_single.cpp gpu.cpp kernel.cpp memory.cpp reduce.cpp streams.cpp
  timestamp.cpp)
target_include_directories(gridloom_standin PRIVATE . ..)
target_link_libraries(gridloom_standin PUBLIC gridloom_common)
# The kernels read shared memory at several widths.
set_source_files_properties(fft_double.cpp fft_single.cpp kernel.cpp PROPERTIES
  COMPILE_OPTIONS -fno-strict-aliasing)

foreach(hook enqueue is_capturing mark_device unmark free_bytes on_flush)
  target_link_options(gridloom_standin INTERFACE
    LINKER:--export-dynamic-symbol=gridloom_standin_${hook})
endforeach()

if(GRIDLOOM_HAS_NVSHMEM)
  add_subdirectory(nvshmem)
endif()
if(GRIDLOOM_HAS_NCCL)
  add_subdirectory(nccl)
endif()
