#include "schedule/cost.hpp"

#include <algorithm>

#include "geometry/slots.hpp"

namespace gridloom::schedule {
namespace {

/// In the busier of the two directions.
double bytes_with(const std::vector<Peer>& peers, std::int64_t element_bytes) {
  std::int64_t sent = 0;
  std::int64_t received = 0;
  for (const Peer& peer : peers) {
    sent += cells_of(peer.sends);
    received += cells_of(peer.receives);
  }
  return static_cast<double>(std::max(sent, received) * element_bytes);
}

}  // namespace

void count_messages(geometry::Counts& counts, const Machine& machine, int peers,
                    std::int64_t rounds, std::int64_t sends, std::int64_t receives) {
  std::int64_t launches = 0;
  if (machine.drive() == Drive::polled) {
    counts.host_messages += static_cast<double>(sends);
    launches = machine.memory == Memory::device ? (counts.packs ? sends : 0) + receives : 0;
  } else if (machine.drive() == Drive::signalled) {
    launches = geometry::most_signalled_launches(peers, rounds, sends + receives);
  } else if (machine.transport.one_sided) {  // Puts between two barriers.
    launches = rounds * (geometry::most_kernels_per_round + 2) + sends;
  } else {  // One group in each round.
    launches = rounds * (geometry::most_kernels_per_round + 1);
  }
  // A message that is already stored needs only its header, and in signal mode its credit.
  if (machine.drive() == Drive::lockstep && !counts.packs) launches -= rounds;
  counts.launches += static_cast<double>(launches);
}

geometry::Counts counts_of(const Step& step, const Machine& machine) {
  geometry::Counts counts{.slices = static_cast<double>(step.slices.size()),
                          .packs = step.kind != Step::fused};
  const auto has_blocks = [](const Peer& peer) {
    return !peer.sends.empty() || !peer.receives.empty();
  };
  for (const Slice& slice : step.slices) {
    counts.transformed_bytes += static_cast<double>(slice.cells.volume() * step.element_bytes *
                                                    step.arithmetic.axes.size());
    if (step.kind == Step::copy || step.kind == Step::staged) {
      counts.own_bytes += static_cast<double>(cells_of(slice.own) * step.element_bytes);
      counts.direct_bytes += bytes_with(slice.direct, step.element_bytes);
    }
    if (step.kind == Step::fused)
      counts.stored_bytes += bytes_with(slice.direct, step.element_bytes);
    counts.network_bytes += bytes_with(slice.network, step.element_bytes);
    counts.direct_peers = std::max(
        counts.direct_peers, static_cast<double>(std::ranges::count_if(slice.direct, has_blocks)));
    count_messages(counts, machine, static_cast<int>(slice.network.size()), slice.rounds,
                   std::ssize(slice.sends), std::ssize(slice.receives));
  }
  return counts;
}

double cost(const Schedule& schedule, const Machine& machine, const geometry::Speeds& speeds) {
  double seconds = 0;
  for (const Step& step : schedule.steps) {
    seconds += geometry::cost(counts_of(step, machine), speeds);
  }
  return seconds;
}

}  // namespace gridloom::schedule
