// Frees communicators without waiting for a peer.
//
// A rank may not simply free one: a peer that is still in a call may send to it afterwards, and
// Open MPI delivers such a message to the next communicator that gets the same number. So a rank
// joins a barrier that it does not wait for, and frees the communicator once that has completed.
// The barrier is on a second communicator, where it cannot meet a peer's other collective.
#pragma once

#include <memory>

#include "group/exit_notices.hpp"

namespace gridloom::group {

/// Takes charge of `comm`, and of its duplicate `second`, on which `exit_notices` travel. If they
/// are still in use when MPI is finalised or the process exits, this rank leaves then.
void adopt(std::shared_ptr<Communicator> comm, std::shared_ptr<Communicator> second,
           std::shared_ptr<ExitNotices> exit_notices);

/// Holds `memory`, which peers may still write, until all ranks have left `comm`.
void hold_until_freed(const Communicator& comm, const std::shared_ptr<const void>& memory) noexcept;

/// This rank has made its last call in the group on `comm`. A broken one is never freed.
void leave_group(const Communicator& comm) noexcept;

}  // namespace gridloom::group
