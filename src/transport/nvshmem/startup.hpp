#pragma once

#include "transport/transport.hpp"

namespace gridloom::transport::nvshmem {

/// Collective. Makes sure that NVSHMEM serves exactly these ranks, in this order, starting it if
/// nobody has. Wherever NVSHMEM itself would end the process, all ranks get `unsupported` and a
/// remedy instead.
///
/// NVSHMEM then runs until the process ends: finalising is collective, and no destructor may wait.
void ensure_running(const Setup& setup);

/// Whether the program started NVSHMEM, and not this library.
bool is_guest();

/// What the flush policy says of this rank. Fails with `unsupported` where only a read-back through
/// the adapter would do, since NVSHMEM has none.
bool needs_flush(const Setup& setup, bool crosses_network);

}  // namespace gridloom::transport::nvshmem
