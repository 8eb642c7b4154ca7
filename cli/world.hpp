// The ranks that run the command.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <functional>
#include <memory>

namespace gridloom::cli::world {

/// Runs `command` between the start and the end of MPI, and returns its exit status. An exception
/// on all ranks is reported once. One on only some ranks aborts the job, so that nobody waits.
int run(const std::function<int()>& command);

int rank();
int size();
inline bool is_root() { return rank() == 0; }

// The rest is collective.

double max(double value);
std::int64_t max(std::int64_t value);
std::int64_t sum(std::int64_t value);

using Communicator = std::shared_ptr<const MPI_Comm>;

/// The ranks that give the same `colour`, in the world's order.
Communicator split(int colour);
/// The ranks that share this one's memory.
Communicator node();

int rank(const Communicator& communicator);
int size(const Communicator& communicator);

}  // namespace gridloom::cli::world
