#pragma once

#include "transport/transport.hpp"

namespace gridloom::transport::nvshmem {

/// Collective. Makes sure that NVSHMEM serves exactly these ranks, in this order, starting it if
/// nobody has. Wherever NVSHMEM itself would end the process, all ranks get `unsupported` and a
/// remedy instead. Returns whether the program started it, and not this library.
///
/// NVSHMEM then runs until the process ends: finalising is collective, and no destructor may wait.
bool ensure_running(const Setup& setup);

}  // namespace gridloom::transport::nvshmem
