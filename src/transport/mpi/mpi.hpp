// The transport that works wherever MPI does: its two-sided messages.
#pragma once

#include "support/integer.hpp"
#include "transport/transport.hpp"

namespace gridloom::transport::mpi {

Availability availability();
inline bool suits(const Setup& setup) { return setup.world.uses_mpi(); }
/// Collective. False if device data must go through pinned memory.
bool takes_context_memory(const Setup& setup);
inline Abilities abilities(Memory memory) {
  return {.chunk_bytes = memory == Memory::device ? 4 * mib : 256 * kib};
}
std::unique_ptr<TransportBackend> start(const Setup& setup);

}  // namespace gridloom::transport::mpi
