#pragma once

#include <cstdint>

#include "device/runtime.hpp"

namespace gridloom::kernels {

/// Memory that no peer sees, on the current GPU or on the host.
device::Buffer allocate_private(bool on_device, std::int64_t bytes);

}  // namespace gridloom::kernels
