#pragma once

#include <cuda.h>

#include "support/shared_library.hpp"

namespace gridloom::device {

/// The CUDA driver, loaded at run time so that one binary also starts where there is none.
struct Driver {
  SharedLibrary library{{"libcuda.so.1"}};

  GRIDLOOM_LOAD(error_string, cuGetErrorString);
  GRIDLOOM_LOAD(name, cuDeviceGetName);
  GRIDLOOM_LOAD(uuid, cuDeviceGetUuid);
  GRIDLOOM_LOAD(attribute, cuDeviceGetAttribute);
  GRIDLOOM_LOAD(total_memory, cuDeviceTotalMem);
  GRIDLOOM_LOAD(pointer_attributes, cuPointerGetAttributes);
  GRIDLOOM_LOAD(address_range, cuMemGetAddressRange);
  GRIDLOOM_LOAD(granularity, cuMemGetAllocationGranularity);
  GRIDLOOM_LOAD(reserve, cuMemAddressReserve);
  GRIDLOOM_LOAD(free_addresses, cuMemAddressFree);
  GRIDLOOM_LOAD(create, cuMemCreate);
  GRIDLOOM_LOAD(release, cuMemRelease);
  GRIDLOOM_LOAD(export_handle, cuMemExportToShareableHandle);
  GRIDLOOM_LOAD(import_handle, cuMemImportFromShareableHandle);
  GRIDLOOM_LOAD(map, cuMemMap);
  GRIDLOOM_LOAD(unmap, cuMemUnmap);
  GRIDLOOM_LOAD(set_access, cuMemSetAccess);
  GRIDLOOM_LOAD(wait_value, cuStreamWaitValue64);
  GRIDLOOM_LOAD(flush_writes, cuFlushGPUDirectRDMAWrites);
};

/// Throws if there is no driver.
const Driver& driver();

}  // namespace gridloom::device
