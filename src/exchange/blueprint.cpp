#include "exchange/blueprint.hpp"

#include <algorithm>

#include "exchange/direct.hpp"
#include "exchange/network.hpp"
#include "exchange/rounds.hpp"
#include "group/agreement.hpp"
#include "support/integer.hpp"

namespace gridloom::exchange {
namespace {

/// As many fields share a round as can be parked at once. Ranks may pass different kinds of memory,
/// so this cannot depend on whether they are.
int fields_per_round(group::Group& world, const Request& request, std::int64_t parked_bytes) {
  if (!request.workspace) return copy::max_fields;
  const std::int64_t output_bytes = request.to.box().volume() * request.element_bytes;
  return static_cast<int>(-world.max(-fields_that_fit(output_bytes, parked_bytes, request.fields)));
}

std::vector<copy::Batch> unloading_batches(const Wiring& wiring) {
  copy::Batch batch;
  const auto add = [&](const std::vector<Transfer>& transfers) {
    for (const Transfer& block : transfers) {
      batch.push_back({block.extents, block.parked, block.to, wiring.element_bytes});
    }
  };
  for (const Peer& peer : wiring.direct) add(peer.receives);
  const copy::Batch direct_blocks = batch;
  add(wiring.own);
  for (const Peer& peer : wiring.network) add(peer.receives);
  return {direct_blocks, batch};
}

std::string describe(const Site& site, const Request& request) {
  std::string text = fmt::format("{} on rank {}\n", request.name, site.world.rank());
  for (const geometry::Link& link : request.schedule) {
    const char* route = site.heap.window(link.peer) != nullptr ? "direct" : "network";
    text +=
        fmt::format("rank {}, {}\n{}", link.peer, link.peer == site.world.rank() ? "itself" : route,
                    geometry::describe(link));
  }
  return text;
}

}  // namespace

Blueprint::Blueprint(Site& site, const Request& request)
    : name(request.name),
      contract{{request.producer != nullptr ? 0 : request.from.size(), request.element_bytes},
               {request.to.size(), request.element_bytes},
               request.single_span,
               request.workspace == nullptr},
      health(site, name, request.kin),
      workspace(request.workspace),
      description(describe(site, request)) {
  Wiring wiring = wire(site, request.schedule, request.from, request.to, request.element_bytes,
                       request.sync.value_or(*site.options.sync));
  wiring.producer = request.producer;
  parked_bytes = wiring.parked_bytes;
  needs_host = !wiring.network.empty() && site.carrier.abilities().needs_host;
  info.fields_per_round = fields_per_round(site.world, request, parked_bytes);
  info.workspace_bytes = workspace ? info.fields_per_round * parked_bytes : 0;
  info.sent_bytes = wiring.sent_bytes;
  info.network_peers = static_cast<int>(wiring.network.size());
  for (const Peer& peer : wiring.direct) {
    is_written_to |= !peer.receives.empty();
    info.direct_peers += peer.sends.empty() && peer.receives.empty() ? 0 : 1;
  }

  if (workspace) workspace->reserve(info.workspace_bytes, name);
  Ports ports = open_ports(site, wiring, health, name);
  network = make_network(site, wiring, health, info.fields_per_round, name);
  info.staging_bytes = network->staging_bytes();
  group::all_or_none(site.world, name, [&] {
    const auto make_direct = site.on_device() ? make_device_direct : make_host_direct;
    direct = make_direct(site, wiring, health, std::move(ports));
    unloading = prepare(site, unloading_batches(wiring), parked_bytes, health.tally());
    if (site.on_device()) streams = std::make_unique<Streams>();
  });
}

}  // namespace gridloom::exchange
