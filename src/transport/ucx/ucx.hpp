// One-sided puts through UCX, which is loaded at run time.
#pragma once

#include "device/flush.hpp"
#include "group/link.hpp"
#include "support/integer.hpp"
#include "transport/transport.hpp"

namespace gridloom::transport::ucx {

/// Each message costs two round trips, so messages are larger than MPI's.
inline Abilities abilities(Memory memory) {
  return {.one_sided = true, .chunk_bytes = memory == Memory::device ? 4 * mib : mib};
}

Availability availability();
/// Where there is MPI, it runs only on request.
inline bool suits(const Setup& setup) { return setup.has_network && !setup.world.uses_mpi(); }
std::unique_ptr<TransportBackend> start(const Setup& setup);

/// What carries host messages between hosts without MPI.
std::unique_ptr<group::Link> open_link();

/// How UCX's writes would reach a GPU of this host.
device::Path device_path(const Adapters& adapters = list_adapters());

}  // namespace gridloom::transport::ucx
