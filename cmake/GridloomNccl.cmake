# Sets GRIDLOOM_HAS_NCCL, and if that is true defines the target gridloom_nccl_headers.

include(GridloomVendor)
gridloom_optional(GRIDLOOM_NCCL "Build the NCCL transport")
gridloom_find_vendor(nccl)
