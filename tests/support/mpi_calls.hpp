// Counts this process's MPI calls through the profiling interface.
#pragma once

#include <cstdint>
#include <functional>

namespace gridloom::testing {

/// Calls so far that send, receive, wait or make communicators.
std::int64_t mpi_calls();

/// While it is set, `watch` sees the buffer of every non-blocking send and receive.
void watch_mpi_buffers(std::function<void(const void* buffer, int count)> watch);

/// Communicators that were made and not yet freed.
std::int64_t live_communicators();

}  // namespace gridloom::testing
