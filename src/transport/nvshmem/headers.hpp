// NVSHMEM's host API, for its types and declarations. The functions are loaded at run time.
#pragma once

// These two are all that nvshmem_host.h includes. Version 3.2.5 lacks that header, and its
// nvshmem.h brings in device code.
#include <host/nvshmem_api.h>
#include <host/nvshmemx_api.h>
