// Frees communicators without waiting for a peer.
//
// A rank may not simply free one: a peer that is still in a call may send to it afterwards, and
// Open MPI delivers such a message to the next communicator that gets the same number. So a rank
// joins a barrier that it does not wait for, and frees the communicator once that has completed.
// The barrier is on a second communicator, where it cannot meet a peer's other collective.
#pragma once

#include <mpi.h>

#include <memory>

#include "group/farewells.hpp"

namespace gridloom::group {

/// Takes charge of `comm`, and of its duplicate `second`, on which `farewells` travel. If they are
/// still in use when MPI is finalised or the process exits, this rank leaves then.
void adopt(MPI_Comm comm, MPI_Comm second, std::shared_ptr<Farewells> farewells);

/// Holds `memory`, which peers may still write, until all ranks have parted with `comm`.
void hold_until_parted(MPI_Comm comm, const std::shared_ptr<const void>& memory) noexcept;

/// This rank has made its last call in the group of `farewells`. A broken one is never freed.
void part_with(const Farewells& farewells) noexcept;

}  // namespace gridloom::group
