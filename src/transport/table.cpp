#include "transport/table.hpp"

#include <array>

#include "support/fail.hpp"
#include "support/settings.hpp"
#include "transport/mpi/mpi.hpp"
#include "transport/nccl/nccl.hpp"
#include "transport/nvshmem/nvshmem.hpp"
#include "transport/ucx/ucx.hpp"

namespace gridloom::transport {

std::span<const Entry> table() {
  static constexpr std::array entries{
      Entry{Transport::nvshmem, nvshmem::abilities, nvshmem::availability, nvshmem::suits,
            nvshmem::start},
      Entry{Transport::nccl, nccl::abilities, nccl::availability, nccl::suits, nccl::start},
      Entry{Transport::ucx, ucx::abilities, ucx::availability, ucx::suits, ucx::start},
      Entry{Transport::mpi, mpi::abilities, mpi::availability, mpi::suits, mpi::start},
  };
  return entries;
}

Choice choose(const Setup& setup) {
  const Transport wanted = *setup.options.transport;
  const bool has_choice = setup.gpu >= 0 && setup.has_network;
  for (const Entry& entry : table()) {
    if (wanted == entry.name) return {entry.name, entry.start(setup)};
    if (wanted != Transport::automatic || !entry.suits(setup)) continue;
    try {
      Choice choice{entry.name, entry.start(setup)};
      if (has_choice) print_once(setup.world, "transport = auto chose " + to_string(entry.name));
      return choice;
    } catch (const Error& error) {  // All ranks have the same error, so all try the next.
      if (error.kind() != ErrorKind::unsupported) throw;
      print_once(setup.world, fmt::format("transport = auto passed over {}: {}",
                                          to_string(entry.name), error.what()));
    }
  }
  fail(ErrorKind::unsupported,
       "Context on rank {}: transport = {} is not in this build; use auto or mpi",
       setup.world.rank(), to_string(wanted));
}

}  // namespace gridloom::transport
