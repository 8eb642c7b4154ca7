// NVSHMEM up to 3.2.5 can crash when it signals over a network, from a fault in how it caches the
// pieces of its heap. Pieces of 2 GiB, the largest that it allows, avoid that.
#pragma once

#include <string>

#include "transport/nvshmem/finder.hpp"

namespace gridloom::transport::nvshmem {

struct Protection {
  bool raise = false;  ///< Whether to set NVSHMEM_CUMEM_GRANULARITY to 2 GiB.
  std::string notice;  ///< What to tell the user, if anything.
};

/// `setting` is the value of NVSHMEM_CUMEM_GRANULARITY, or null.
Protection protection_for(Version version, bool already_initialized, const char* setting);

/// Applies that decision, before NVSHMEM is initialised. Only a process's first call acts, and it
/// prints the notice to standard error if it `speaks`.
void protect_old_version(Version version, bool already_initialized, bool speaks);

}  // namespace gridloom::transport::nvshmem
