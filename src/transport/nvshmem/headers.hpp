// NVSHMEM's host API, for its types and declarations. The functions are loaded at run time.
#pragma once

#if __has_include(<nvshmem_host.h>)
#include <nvshmem_host.h>
#else  // Version 3.2.5, whose nvshmem.h always brings in device code.
#include <host/nvshmem_api.h>
#include <host/nvshmemx_api.h>
#endif
