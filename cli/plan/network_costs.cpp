#include "plan/network_costs.hpp"

#include "exchange/conveyor.hpp"
#include "exchange/ring.hpp"
#include "support/settings.hpp"
#include "transport/mpi/mpi.hpp"
#include "transport/nccl/nccl.hpp"
#include "transport/nvshmem/nvshmem.hpp"
#include "transport/ucx/chunk_bytes.hpp"

namespace gridloom::cli {
namespace {

/// One rank's network route.
struct Demand {
  const PlanOptions& options;
  const exchange::Wiring& wiring;
  const Traffic& traffic;
  int fields;

  /// Planning lists every chunk, so a slip of the finger could fill this machine's memory.
  [[nodiscard]] std::int64_t checked_chunk_bytes(std::int64_t preferred) const {
    constexpr std::int64_t most_chunks = 1 << 20;
    const std::int64_t asked = *options.context.chunk_bytes;
    const std::int64_t chunk_bytes = asked > 0 ? asked : preferred;
    if ((traffic.sent_bytes + traffic.received_bytes) / chunk_bytes > most_chunks) {
      refuse(
          "this rank has more than {} chunks of {} bytes; give more ranks or larger --chunk-bytes",
          most_chunks, chunk_bytes);
    }
    return chunk_bytes;
  }
};

/// For a transport that the host drives, through two rings of slots.
NetworkCosts polled(const Demand& demand, std::int64_t preferred) {
  const std::int64_t chunk_bytes = demand.checked_chunk_bytes(preferred);
  const auto chunks = [&](const auto& list) {
    return list(demand.wiring, chunk_bytes, demand.options.rank, demand.options.ranks).all;
  };
  const std::vector<exchange::Chunk> sends = chunks(exchange::chunks_to_send);
  const std::vector<exchange::Chunk> receives = chunks(exchange::chunks_to_receive);
  const exchange::Ring out(sends, chunk_bytes, demand.fields);
  const exchange::Ring in(receives, chunk_bytes, demand.fields);
  const bool on_device = demand.options.context.memory == Memory::device;
  return {.chunks_sent = std::ssize(sends),
          .launches = on_device ? std::ssize(sends) + std::ssize(receives) : 0,
          .host_messages = std::ssize(sends),
          .staging_bytes = exchange::staging_bytes_of(out, in)};
}

/// For a transport in stream order, with slots for each peer.
NetworkCosts staged(const Demand& demand, std::int64_t preferred, bool signals) {
  const ContextOptions& context = demand.options.context;
  const exchange::Wiring& wiring = demand.wiring;
  if (context.memory != Memory::device) {
    refuse("transport {} needs --memory device", to_string(*context.transport));
  }
  if (wiring.network.empty()) return {};
  const int seats = demand.traffic.peers;
  const std::int64_t chunk_bytes =
      demand.checked_chunk_bytes(geometry::chunk_for(preferred, seats));
  const exchange::Staging staging =
      exchange::lay_out_staging(wiring, chunk_bytes, preferred, demand.fields, std::identity());

  constexpr std::int64_t words_per_seat = sizeof(exchange::Staging::Words) / sizeof(copy::Word);
  NetworkCosts costs{.staging_bytes = staging.bytes(),
                     .signal_words = signals ? seats * words_per_seat : 0};
  std::int64_t chunks_received = 0;
  for (const exchange::Peer& peer : wiring.network) {
    costs.chunks_sent += std::ssize(regroup(peer.sends, chunk_bytes / wiring.element_bytes));
    chunks_received += std::ssize(regroup(peer.receives, chunk_bytes / wiring.element_bytes));
  }
  const std::int64_t rounds = staging.rounds;
  if (signals) {
    costs.launches =
        geometry::most_signalled_launches(seats, rounds, costs.chunks_sent + chunks_received);
  } else if (context.transport == Transport::nccl) {  // One group in each round.
    costs.launches = rounds * (geometry::most_kernels_per_round + 1);
  } else {  // Puts between two barriers.
    costs.launches = rounds * (geometry::most_kernels_per_round + 2) + costs.chunks_sent;
  }
  return costs;
}

}  // namespace

NetworkCosts network_costs(const PlanOptions& options, const exchange::Wiring& wiring,
                           const Traffic& traffic, int fields_per_round) {
  const Demand demand{options, wiring, traffic, fields_per_round};
  const ContextOptions& context = options.context;
  if (context.transport == Transport::nvshmem) {
    return staged(demand, transport::nvshmem::chunk_bytes, context.sync == Sync::signal);
  }
  if (context.transport == Transport::nccl) {
    return staged(demand, transport::nccl::chunk_bytes, /*signals=*/false);
  }
  if (context.transport == Transport::ucx) {
    NetworkCosts costs = polled(demand, transport::ucx::chunk_bytes(context.memory));
    costs.remote_keys = traffic.peers;  // A plan registers one segment.
    return costs;
  }
  return polled(demand, transport::mpi::chunk_bytes(context.memory));
}

}  // namespace gridloom::cli
