#pragma once

#include <mpi.h>

#include <memory>
#include <vector>

namespace gridloom::group {

/// Takes over requests that nobody will wait for, and holds `memory` until they complete.
void keep_pending(std::vector<MPI_Request> requests, std::shared_ptr<const void> memory) noexcept;

/// Never frees `memory`, which a collective that was given up may still touch.
void keep_abandoned(std::shared_ptr<const void> memory);

}  // namespace gridloom::group
