#include "plan/forecast.hpp"

#include <algorithm>

#include "copy/signals.hpp"
#include "exchange/draft.hpp"
#include "exchange/rounds.hpp"
#include "plan/network_costs.hpp"

namespace gridloom::cli {
namespace {

using exchange::Wiring;

constexpr std::size_t links_in_summary = 9;  // All of a narrow halo's, on pencils of three axes.

/// The peers' parking and seats are left out. They say where this rank writes and not how much, and
/// finding them would take every peer's schedule.
Wiring wire_alone(const Job& job, const geometry::Schedule& schedule) {
  const PlanOptions& options = job.options();
  const exchange::Draft draft(schedule, job.input(options.rank), job.output(options.rank),
                              job.node(), *options.context.sync);
  std::vector<exchange::Introduction> theirs;
  for (const int peer : draft.peers()) {
    theirs.push_back({exchange::Storage(job.input(peer)), exchange::Storage(job.output(peer))});
  }
  return draft.complete(theirs, options.element_bytes);
}

std::int64_t bytes_of(const Wiring& wiring, const std::vector<exchange::Transfer>& transfers) {
  std::int64_t cells = 0;
  for (const exchange::Transfer& transfer : transfers) cells += transfer.cells();
  return cells * wiring.element_bytes;
}

Traffic traffic_of(const Wiring& wiring, const std::vector<exchange::Peer>& peers) {
  Traffic traffic;
  for (const exchange::Peer& peer : peers) {
    traffic.peers += peer.sends.empty() && peer.receives.empty() ? 0 : 1;
    traffic.sent_bytes += bytes_of(wiring, peer.sends);
    traffic.received_bytes += bytes_of(wiring, peer.receives);
  }
  return traffic;
}

std::vector<RoutedLink> links_to_show(const Job& job, const geometry::Schedule& schedule) {
  const std::vector<int> node = job.node();
  std::vector<RoutedLink> links;
  for (const geometry::Link& link : schedule) {
    if (links.size() == links_in_summary && !job.options().full) break;
    const char* route = std::ranges::binary_search(node, link.peer) ? "direct" : "network";
    links.push_back({link, link.peer == job.options().rank ? "itself" : route});
  }
  return links;
}

}  // namespace

Forecast forecast(const Job& job) {
  const PlanOptions& options = job.options();
  const geometry::Schedule schedule = job.schedule();
  const Wiring wiring = wire_alone(job, schedule);

  Forecast result;
  result.links = links_to_show(job, schedule);
  result.omitted_links = std::ssize(schedule) - std::ssize(result.links);
  result.own_bytes = bytes_of(wiring, wiring.own);
  result.direct = traffic_of(wiring, wiring.direct);
  result.network = traffic_of(wiring, wiring.network);

  const std::int64_t output_bytes = job.output(options.rank).box().volume() * options.element_bytes;
  result.fields_per_round =
      exchange::fields_that_fit(output_bytes, wiring.parked_bytes, options.fields);
  result.workspace_bytes = result.fields_per_round * wiring.parked_bytes;

  constexpr std::int64_t words_per_mailbox = sizeof(copy::Mailbox) / sizeof(copy::Word);
  result.network_costs = network_costs(options, wiring, result.network, result.fields_per_round);
  result.signal_words =
      std::ssize(wiring.direct) * words_per_mailbox + result.network_costs.signal_words;
  return result;
}

}  // namespace gridloom::cli
