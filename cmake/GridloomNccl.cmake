# Sets GRIDLOOM_HAS_NCCL. With CUDA, that also defines the target gridloom_nccl_headers.

include(GridloomVendor)
gridloom_optional(GRIDLOOM_NCCL "Build the NCCL transport, which on AMD uses RCCL")
if(GRIDLOOM_GPU STREQUAL "hip" AND NOT GRIDLOOM_NCCL STREQUAL "OFF")
  set(GRIDLOOM_HAS_NCCL TRUE)
  gridloom_found(NCCL "RCCL, looked for at run time")
else()
  gridloom_find_vendor(nccl)
endif()
