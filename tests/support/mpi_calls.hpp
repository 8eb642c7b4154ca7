// Counts this process's MPI calls through the profiling interface.
#pragma once

#include <cstdint>

namespace gridloom::testing {

/// Calls so far that send, receive, wait or make communicators.
std::int64_t mpi_calls();

/// Communicators that were made and not yet freed.
std::int64_t live_communicators();

}  // namespace gridloom::testing
