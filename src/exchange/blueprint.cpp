#include "exchange/blueprint.hpp"

#include <algorithm>

#include "exchange/direct.hpp"
#include "exchange/network.hpp"
#include "exchange/rounds.hpp"
#include "group/agreement.hpp"
#include "support/integer.hpp"

namespace gridloom::exchange {
namespace {

using geometry::Placement;

/// As many fields share a round as can be parked at once. Ranks may pass different kinds of memory,
/// so this cannot depend on whether they are.
int fields_per_round(group::Group& world, const Request& request, std::int64_t parked_bytes) {
  if (!request.workspace) return request.max_fields;
  const std::int64_t output_bytes = request.to.box().volume() * request.element_bytes;
  const auto fit = -world.max(-fields_that_fit(output_bytes, parked_bytes, request.fields));
  return std::min(static_cast<int>(fit), request.max_fields);
}

/// Such an exchange is bound by its number of launches, and needs none for the direct route.
bool is_small_and_remote(const Wiring& wiring) {
  return wiring.sent_bytes < mib && wiring.direct.empty() && !wiring.network.empty() &&
         !wiring.network.front().sends.empty();
}

std::unique_ptr<copy::Batches> prepare_unloading(const Site& site, const Wiring& wiring,
                                                 const Health& health) {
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
  return prepare(site, {direct_blocks, batch}, wiring.parked_bytes, health.tally());
}

/// One `end` of all the blocks that go one `way`, or a box around them if they are very many.
std::vector<Box> blocks_of(const geometry::Schedule& schedule,
                           std::vector<geometry::Piece> geometry::Link::*way,
                           Box geometry::Piece::*end) {
  constexpr std::size_t most_blocks = 256;
  std::vector<Box> blocks;
  for (const geometry::Link& link : schedule) {
    for (const geometry::Piece& piece : link.*way) blocks.push_back(piece.*end);
  }
  if (blocks.size() <= most_blocks) return blocks;
  Box around = blocks.front();
  for (const Box& block : blocks) {
    for (int a = 0; a < around.axes(); ++a) {
      around.lo[a] = std::min(around.lo[a], block.lo[a]);
      around.hi[a] = std::max(around.hi[a], block.hi[a]);
    }
  }
  return {around};
}

std::vector<int> ranks_of(const std::vector<Peer>& peers) {
  std::vector<int> ranks(peers.size());
  std::ranges::transform(peers, ranks.begin(), &Peer::rank);
  return ranks;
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

void check_restriding(const char* name, const Placement& planned, const Placement& given,
                      std::int64_t element_bytes, bool fixes_halo) {
  const auto differs = [&](const char* what, const auto& was, const auto& is) {
    if (is == was) return;
    refuse("{} has {} {}, but the plan was made for {}", name, what, to_string(is), to_string(was));
  };
  differs("box", planned.box(), given.box());
  differs("order", planned.options().order, given.options().order);
  if (fixes_halo) differs("halo", planned.options().halo, given.options().halo);
  check_size(name, given, element_bytes);
}

bool have_same_margins(const Placement& a, const Placement& b) {
  return a.options().halo == b.options().halo && a.options().padding == b.options().padding;
}

}  // namespace

void check_size(const char* name, const Placement& placement, std::int64_t element_bytes) {
  if (placement.size() > (std::int64_t{1} << 50) / element_bytes) {
    refuse("{} with extents {}, halo {} and padding {} needs more than 2^50 bytes", name,
           to_string(placement.decomposition().extents()), to_string(placement.options().halo),
           to_string(placement.options().padding));
  }
}

Blueprint::Blueprint(Site& site, const Request& request)
    : name(request.name),
      health(site, name, request.kin != nullptr ? &request.kin->health : nullptr),
      wiring(wire(site, request.schedule, request.from, request.to, request.element_bytes,
                  request.sync.value_or(*site.options.sync))),
      workspace(request.workspace),
      needs_host(!wiring.network.empty() && site.carrier.abilities().needs_host),
      description(describe(site, request)) {
  wiring.producer = request.producer;
  wiring.packs_own = !needs_host && is_small_and_remote(wiring);
  info.fields_per_round = fields_per_round(site.world, request, wiring.parked_bytes);
  info.workspace_bytes = workspace ? info.fields_per_round * wiring.parked_bytes : 0;
  info.sent_bytes = wiring.sent_bytes;
  info.network_peers = static_cast<int>(wiring.network.size());
  contract = {.in = {request.from, request.element_bytes},
              .out = {request.to, request.element_bytes},
              .single_span = request.single_span,
              .symmetric_only = workspace == nullptr,
              .is_written_to = false,
              .scratch_bytes = wiring.scratch_bytes,
              .fields_per_round = info.fields_per_round};
  if (request.producer != nullptr) contract.in = {};
  if (request.single_span) {
    contract.in.cells = blocks_of(request.schedule, &geometry::Link::sends, &geometry::Piece::from);
    contract.out.cells =
        blocks_of(request.schedule, &geometry::Link::receives, &geometry::Piece::to);
  }
  for (const Peer& peer : wiring.direct) {
    contract.is_written_to |= !peer.receives.empty();
    info.direct_peers += peer.sends.empty() && peer.receives.empty() ? 0 : 1;
  }

  if (workspace) workspace->reserve(info.workspace_bytes, name);
  Ports ports = open_ports(site, wiring, health, name);
  network = make_network(site, wiring, health, info.fields_per_round, name);
  info.staging_bytes = network->staging_bytes();
  group::all_or_none(site.world, name, [&] {
    const auto make_direct = site.on_device() ? make_device_direct : make_host_direct;
    direct = make_direct(site, wiring, health, std::move(ports));
    stridings.push_back(
        {request.from, request.to, contract, prepare_unloading(site, wiring, health)});
    site.holdups.enter(health, ranks_of(wiring.network));
    if (request.exit_on_failure) exit_guard.emplace(site, health.status(), name);
    if (!site.on_device()) return;
    streams = request.kin != nullptr ? request.kin->streams : std::make_shared<Streams>();
  });
}

std::size_t Blueprint::find_striding(const Placement& from, const Placement& to) const {
  const Striding& planned = stridings.front();
  const bool is_halo = contract.single_span;
  check_restriding(is_halo ? "layout" : "from", planned.from, from, wiring.element_bytes, is_halo);
  check_restriding("to", planned.to, to, wiring.element_bytes, false);
  if (is_halo && !have_same_margins(from, to)) refuse("a halo exchange has only one layout");
  const auto found = std::ranges::find_if(stridings, [&](const Striding& known) {
    return have_same_margins(known.from, from) && have_same_margins(known.to, to);
  });
  return found - stridings.begin();
}

void Blueprint::add_striding(const Site& site, const Placement& from, const Placement& to) {
  const Wiring here = restrided(wiring, from, to);
  network->add_striding(site, here);
  direct->add_striding(site, here);

  const geometry::View planned = stridings.front().to.view(to.box());
  const geometry::View actual = to.view(to.box());
  Contract amended = contract;
  amended.in.placement = from;
  amended.out.placement = to;
  amended.is_restrided =
      to.size() > 0 && (actual.offset != planned.offset || actual.strides != planned.strides);
  stridings.push_back({from, to, amended, prepare_unloading(site, here, health)});
}

}  // namespace gridloom::exchange
