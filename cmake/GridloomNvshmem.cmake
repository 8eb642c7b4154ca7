# Sets GRIDLOOM_HAS_NVSHMEM, and if that is true defines the target gridloom_nvshmem_headers.

include(GridloomVendor)
gridloom_optional(GRIDLOOM_NVSHMEM "Build the NVSHMEM transport")
gridloom_find_vendor(nvshmem)
