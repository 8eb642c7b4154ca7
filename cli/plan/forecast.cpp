#include "plan/forecast.hpp"

#include <algorithm>
#include <set>

#include "kernels/signals.hpp"
#include "schedule/cost.hpp"

namespace gridloom::cli {
namespace {

using schedule::Slice;
using schedule::Step;

constexpr std::size_t links_in_summary = 9;  // All of a narrow halo's, on pencils of three axes.

Traffic traffic_of(const schedule::Schedule& planned, std::vector<schedule::Peer> Slice::*route) {
  Traffic traffic;
  std::set<int> peers;
  for_each_slice(planned, [&](const Step& step, const Slice& slice) {
    for (const schedule::Peer& peer : slice.*route) {
      if (!step.is_exchange() || (peer.sends.empty() && peer.receives.empty())) continue;
      peers.insert(peer.rank);
      traffic.sent_bytes += cells_of(peer.sends) * step.element_bytes;
      traffic.received_bytes += cells_of(peer.receives) * step.element_bytes;
    }
  });
  traffic.peers = static_cast<int>(peers.size());
  return traffic;
}

void list_links(Forecast& result, const Job& job, const geometry::Overlaps& overlaps) {
  for (const geometry::PeerOverlap& link : overlaps) {
    if (result.links.size() == links_in_summary && !job.options().full) break;
    const char* route = job.machine().maps(link.peer) ? "direct" : "network";
    result.links.push_back({link, link.peer == job.options().rank ? "itself" : route});
  }
  result.omitted_links = std::ssize(overlaps) - std::ssize(result.links);
}

geometry::Speeds speeds_of(const PlanOptions& options) {
  geometry::Speeds speeds =
      geometry::default_speeds(options.context.memory, *options.context.ranks_per_node);
  if (options.transform_rate) speeds.transform = *options.transform_rate * 1e9;
  if (options.copy_rate) speeds.copy = *options.copy_rate * 1e9;
  if (options.link_rate) speeds.link = *options.link_rate * 1e9;
  if (options.network_rate) speeds.network = *options.network_rate * 1e9;
  if (options.launch_time) speeds.launch_seconds = *options.launch_time * 1e-6;
  if (options.message_time) speeds.message_seconds = *options.message_time * 1e-6;
  return speeds;
}

std::int64_t signal_words_of(const schedule::Plan& plan) {
  const bool is_signalled = plan.drive == schedule::Drive::signalled;
  const std::size_t bytes =
      plan.direct.size() * sizeof(kernels::Signals) +
      (is_signalled ? plan.network.size() * sizeof(schedule::Staging::Words) : 0);
  return static_cast<std::int64_t>(bytes / sizeof(kernels::Word));
}

}  // namespace

Forecast forecast(const Job& job) {
  const schedule::Machine& machine = job.machine();
  const schedule::Plan plan = job.plan();
  const schedule::Schedule& planned = plan.schedules.front();

  Forecast result;
  result.output = planned.out.placement.box();
  if (job.options().operation == Operation::fft) {
    result.steps = describe(planned);
  } else {
    list_links(result, job, planned.steps.front().overlaps);
  }
  result.direct = traffic_of(planned, &Slice::direct);
  result.network = traffic_of(planned, &Slice::network);
  result.own_bytes = planned.sent_bytes() - result.direct.sent_bytes - result.network.sent_bytes;
  for (const Step& step : planned.steps) {
    result.exchanges += step.is_exchange() ? 1 : 0;
    result.fused_exchanges += step.kind == Step::fused ? 1 : 0;
    result.launches += static_cast<std::int64_t>(counts_of(step, machine).launches);
    for (const Slice& slice : step.slices) result.chunks_sent += std::ssize(slice.sends);
  }

  result.fields_per_round = plan.fields_per_round;
  result.workspace_bytes = plan.workspace_bytes;
  result.staging_bytes = plan.staging_bytes();
  result.signal_words = signal_words_of(plan);
  // The host puts into one segment that each peer registers.
  const bool has_keys = machine.transport.needs_host && machine.transport.one_sided;
  result.remote_keys = has_keys ? std::ssize(plan.network) : 0;
  result.speeds = speeds_of(job.options());
  result.predicted_seconds = cost(planned, machine, result.speeds);
  return result;
}

}  // namespace gridloom::cli
