// One-sided puts between GPUs, in stream order, on a heap that NVSHMEM supplies.
#pragma once

#include "support/integer.hpp"
#include "transport/transport.hpp"

namespace gridloom::transport::nvshmem {

inline Abilities abilities(Memory /*memory*/) {
  return {.needs_host = false, .one_sided = true, .chunk_bytes = 32 * mib};
}

Availability availability();
inline bool suits(const Setup& setup) { return setup.gpu >= 0 && setup.has_network; }
std::unique_ptr<TransportBackend> start(const Setup& setup);

}  // namespace gridloom::transport::nvshmem
