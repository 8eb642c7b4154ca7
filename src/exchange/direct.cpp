#include "exchange/direct.hpp"

namespace gridloom::exchange {

bool signals_through_host(const Site& site) {
  return site.on_device() && (site.time_sliced || device::properties(site.gpu).is_amd);
}

Ports open_ports(const Site& site, const Wiring& wiring, const Health& health,
                 const std::string& subject) {
  symmetric::Heap& heap = signals_through_host(site) ? site.host_heap : site.heap;
  const auto bytes = static_cast<std::int64_t>(wiring.direct.size() * sizeof(copy::Mailbox));
  Ports ports{heap.allocate(bytes, subject), {}};

  // A barrier is the same signals, between all of the node's ranks in both directions.
  const bool barrier = wiring.sync == Sync::barrier;
  auto* mine = reinterpret_cast<copy::Mailbox*>(ports.mailboxes->data());
  for (const Peer& peer : wiring.direct) {
    const copy::gpu::Status* status = health.status(peer.rank);
    ports.all.push_back(
        {.mine = mine++,
         .theirs = reinterpret_cast<copy::Mailbox*>(ports.mailboxes->part(peer.rank)) + peer.seat,
         .window = site.heap.window(peer.rank),
         .verdict = status != nullptr ? &status->verdict : nullptr,
         .label = peer.rank,
         .sends = barrier || !peer.sends.empty(),
         .receives = barrier || !peer.receives.empty()});
  }
  return ports;
}

}  // namespace gridloom::exchange
