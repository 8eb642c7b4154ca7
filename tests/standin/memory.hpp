#pragma once

#include "device/runtime.hpp"

namespace gridloom::standin {

/// Host memory that `device::locate` reports as `kind`.
device::Buffer allocate_as(device::Location::Kind kind, std::int64_t bytes);

/// The bytes that count as device memory just now.
std::int64_t used_bytes();

}  // namespace gridloom::standin
