// Grouped sends and receives between GPUs, in stream order.
#pragma once

#include "transport/transport.hpp"

namespace gridloom::transport::nccl {

Availability availability();
inline bool suits(const Setup& setup) { return setup.ranks_per_gpu == 1 && setup.has_network; }
std::unique_ptr<Carrier> start(const Setup& setup);

}  // namespace gridloom::transport::nccl
