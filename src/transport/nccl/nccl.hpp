// Grouped sends and receives between GPUs, in stream order: by NCCL, or on AMD by RCCL.
#pragma once

#include "support/integer.hpp"
#include "transport/transport.hpp"

namespace gridloom::transport::nccl {

inline Abilities abilities(Memory /*memory*/) {
  return {.needs_host = false, .chunk_bytes = 16 * mib};
}

Availability availability();
inline bool suits(const Setup& setup) { return setup.gpu >= 0 && setup.has_network; }
std::unique_ptr<TransportBackend> start(const Setup& setup);

}  // namespace gridloom::transport::nccl
