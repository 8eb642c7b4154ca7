#pragma once

#include <memory>

#include "transport/nccl/api.hpp"
#include "transport/transport.hpp"

namespace gridloom::transport::nccl {

/// Collective. A communicator over the context's ranks that nobody else uses while it is held.
///
/// Destroying one waits for peers and for captured graphs, so it never is. The next context of the
/// same ranks takes it over instead, which also spares that context the slow start.
std::shared_ptr<ncclComm> borrow_communicator(const Setup& setup);

}  // namespace gridloom::transport::nccl
