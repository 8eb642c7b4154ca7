// Counts this process's MPI calls through the profiling interface.
#pragma once

#include <cstdint>
#include <functional>

namespace gridloom::testing {

/// Calls so far that send, receive, wait or make communicators.
std::int64_t mpi_calls();

/// While it is set, `watch` sees the buffer of every non-blocking send and receive.
void watch_mpi_buffers(std::function<void(const void* buffer, int count)> watch);

/// The next non-blocking send of `count` elements sends nothing, and returns an error.
void fail_mpi_send(int count);

/// Communicators that were made and not yet freed.
std::int64_t live_communicators();

}  // namespace gridloom::testing
