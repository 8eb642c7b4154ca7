// The transport that always works: MPI's two-sided messages.
#pragma once

#include "transport/transport.hpp"

namespace gridloom::transport::mpi {

Availability availability();
inline bool suits(const Setup& /*setup*/) { return true; }
/// Collective. False if device data must go through pinned memory.
bool takes_context_memory(const Setup& setup);
std::int64_t chunk_bytes(Memory memory);
std::unique_ptr<Carrier> start(const Setup& setup);

}  // namespace gridloom::transport::mpi
