// Grouped sends and receives between GPUs, in stream order.
#pragma once

#include "support/integer.hpp"
#include "transport/transport.hpp"

namespace gridloom::transport::nccl {

inline constexpr std::int64_t chunk_bytes = 16 * mib;

Availability availability();
inline bool suits(const Setup& setup) { return setup.ranks_per_gpu == 1 && setup.has_network; }
std::unique_ptr<Carrier> start(const Setup& setup);

}  // namespace gridloom::transport::nccl
