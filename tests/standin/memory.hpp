#pragma once

#include "device/runtime.hpp"

namespace gridloom::standin {

/// Host memory that `device::locate` reports as `kind`.
device::Buffer allocate_as(device::Location::Kind kind, std::int64_t bytes);

/// The bytes that count as device memory just now.
std::int64_t used_bytes();

/// These die if the GPU that is imitated could not use a signal at that address.
void check_read(const void* word);
void check_store(const void* word);

}  // namespace gridloom::standin
