// Frees communicators without waiting for a peer.
//
// A rank may not simply free one: a peer that is still in a call may send to it afterwards, and
// Open MPI delivers such a message to the next communicator that gets the same number. So a rank
// joins a barrier that it does not wait for, and frees the communicator once that has completed.
#pragma once

#include <mpi.h>

#include <memory>

namespace gridloom::group {

/// Takes charge of `comm`. If it is still in use when MPI is finalised, it is parted with then.
void adopt(MPI_Comm comm);

/// Holds `memory`, which peers may still write, until all ranks have parted with `comm`.
void hold_until_parted(MPI_Comm comm, const std::shared_ptr<const void>& memory) noexcept;

/// This rank has made its last call on `comm`. One that is not `sound` is never freed.
void part_with(MPI_Comm comm, bool sound) noexcept;

}  // namespace gridloom::group
