#include "transport/table.hpp"

#include <array>

#include "group/bootstrap.hpp"
#include "support/fail.hpp"
#include "support/settings.hpp"
#include "transport/mpi/mpi.hpp"
#include "transport/nccl/nccl.hpp"
#include "transport/nvshmem/nvshmem.hpp"
#include "transport/ucx/ucx.hpp"

namespace gridloom::transport {
namespace {

/// For a context whose peers are all on the direct route, so that nothing is ever opened.
struct NoTransport final : TransportBackend {
  [[nodiscard]] Abilities abilities() const override { return {.chunk_bytes = mib}; }
};

}  // namespace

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
  if (wanted == Transport::automatic && !setup.world.uses_mpi() && !setup.has_network) {
    return {wanted, std::make_unique<NoTransport>()};
  }
  std::string refusal;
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
      refusal = error.what();
      print_once(setup.world, fmt::format("transport = auto passed over {}: {}",
                                          to_string(entry.name), error.what()));
    }
  }
  fail(ErrorKind::unsupported,
       "Context on rank {}: without MPI, ranks that share no memory need UCX, or on GPUs NVSHMEM "
       "or NCCL, and none started: {}",
       setup.world.rank(), refusal);
}

std::shared_ptr<group::Group> connect(const Bootstrap& bootstrap, double timeout) {
  return group::connect(bootstrap, ucx::open_link, timeout);
}

}  // namespace gridloom::transport
