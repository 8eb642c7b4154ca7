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

geometry::Speeds speeds_of(const PlanOptions& options) {
  geometry::Speeds speeds =
      geometry::default_speeds(options.context.memory, *options.context.ranks_per_node);
  if (options.copy_rate) speeds.copy = *options.copy_rate * 1e9;
  if (options.link_rate) speeds.link = *options.link_rate * 1e9;
  if (options.network_rate) speeds.network = *options.network_rate * 1e9;
  if (options.launch_time) speeds.launch_seconds = *options.launch_time * 1e-6;
  if (options.message_time) speeds.message_seconds = *options.message_time * 1e-6;
  return speeds;
}

geometry::Counts counts_of(const Forecast& plan) {
  const auto busier_way = [](const Traffic& traffic) {
    return static_cast<double>(std::max(traffic.sent_bytes, traffic.received_bytes));
  };
  return {.own_bytes = static_cast<double>(plan.own_bytes),
          .direct_bytes = busier_way(plan.direct),
          .network_bytes = busier_way(plan.network),
          .direct_peers = static_cast<double>(plan.direct.peers),
          .launches = static_cast<double>(plan.network_costs.launches),
          .host_messages = static_cast<double>(plan.network_costs.host_messages)};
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
  result.speeds = speeds_of(options);
  result.predicted_seconds = geometry::cost(counts_of(result), result.speeds);
  return result;
}

}  // namespace gridloom::cli
