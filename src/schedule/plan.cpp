#include "schedule/plan.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "geometry/slots.hpp"
#include "support/integer.hpp"

namespace gridloom::schedule {
namespace {

std::vector<const Schedule*> schedules_of(const Plan& plan) {
  std::vector<const Schedule*> all;
  for (const Schedule& schedule : plan.schedules) all.push_back(&schedule);
  return all;
}

/// Lists the plan's peers, and returns what they say, with both indices filled in.
std::map<int, PeerInfo> meet_peers(Plan& plan, const Machine& machine, const Collectives& ranks) {
  std::map<int, PeerInfo> infos;
  std::vector<int> peers;
  std::vector<PeerInfo> mine;
  ranks.together([&] {
    infos = infos_for_peers(schedules_of(plan));
    for (const auto& [rank, info] : infos) {
      peers.push_back(rank);
      mine.push_back(info);
      (machine.maps(rank) ? plan.direct : plan.network).emplace_back();
    }
  });
  const std::vector<PeerInfo> theirs = ranks.swap(peers, std::move(mine));
  for (std::size_t p = 0; p < peers.size(); ++p) {
    PeerInfo& info = infos.at(peers[p]);
    const int index = info.indices.theirs_here;
    info = theirs[p];
    info.indices.mine_there = index;
    (machine.maps(peers[p]) ? plan.direct : plan.network)[index] = {peers[p],
                                                                    info.indices.theirs_here};
  }
  return infos;
}

int fields_that_fit(const FieldLimits& limits, std::int64_t bytes_each) {
  if (limits.room < 0 || (bytes_each == 0 && limits.room > 0)) return limits.most;
  const std::int64_t fit = limits.room / std::max<std::int64_t>(bytes_each, 1);
  return static_cast<int>(std::clamp<std::int64_t>(fit, limits.least, limits.most));
}

/// Of one field, in any step.
std::int64_t most_network_bytes(const Plan& plan) {
  std::int64_t most = 0;
  for (const Schedule& schedule : plan.schedules) {
    for (const Step& step : schedule.steps) {
      std::int64_t cells = 0;
      for (const Slice& slice : step.slices) {
        for (const Peer& peer : slice.network) cells += cells_of(peer.sends);
      }
      most = std::max(most, cells * step.element_bytes);
    }
  }
  return most;
}

/// Also gives every slice the rounds of the rank that has the most.
Staging agree_on_staging(Plan& plan, int most_peers, const Collectives& ranks) {
  std::int64_t largest = 0;
  std::vector<Slice*> slices;
  std::vector<std::int64_t> most;
  for (Schedule& schedule : plan.schedules) {
    for_each_slice(schedule, [&](const Step& /*step*/, Slice& slice) {
      for (const Message& message : slice.sends) largest = std::max(largest, message.bytes);
      for (const Message& message : slice.receives) largest = std::max(largest, message.bytes);
      slices.push_back(&slice);
      most.push_back(slice.rounds);
    });
  }
  most.push_back(largest);
  ranks.max(most);
  largest = most.back();
  most.pop_back();
  for (std::size_t s = 0; s < slices.size(); ++s) slices[s]->rounds = static_cast<int>(most[s]);

  const bool is_unlike = !plan.schedules.front().members.empty();
  const int copies =
      is_unlike ? 1 : fields_per_message(largest, plan.chunk_bytes, plan.fields_per_round);
  return {most_peers, geometry::slots_for(plan.chunk_bytes, most_peers, std::ranges::max(most)),
          is_unlike ? plan.fields_per_round : copies,
          Staging::header_bytes + round_up(largest * copies, 256)};
}

}  // namespace

std::int64_t room_for(const Schedule& schedule) {
  return std::max(schedule.out.placement.box().volume() * schedule.out.element_bytes, mib);
}

std::int64_t Plan::bytes_of(Buffer buffer) const {
  std::int64_t most = 0;
  for (const Schedule& schedule : schedules) most = std::max(most, schedule.bytes[buffer]);
  return round_up(most, 256);
}

Plan make_plan(std::deque<Schedule> schedules, const Machine& machine, const FieldLimits& fields,
               const Collectives& ranks) {
  Plan plan{.schedules = std::move(schedules), .drive = machine.drive()};
  const std::map<int, PeerInfo> told = meet_peers(plan, machine, ranks);

  std::int64_t bytes_each = 0;
  for (const Schedule& schedule : plan.schedules) {
    bytes_each = std::max(bytes_each, schedule.workspace_bytes());
  }
  std::array<std::int64_t, 3> most{std::ssize(plan.network), -fields_that_fit(fields, bytes_each),
                                   most_network_bytes(plan)};
  ranks.max(most);
  const auto most_peers = static_cast<int>(most[0]);
  plan.fields_per_round = static_cast<int>(-most[1]);
  plan.workspace_bytes = fields.room < 0 ? 0 : plan.fields_per_round * bytes_each;
  plan.has_network = most_peers > 0;
  plan.chunk_bytes = chunk_bytes_for(machine, most_peers, most[2]);

  ranks.together([&] {
    for (Schedule& schedule : plan.schedules) {
      connect(schedule, told);
      cut_messages(schedule, machine, plan.chunk_bytes);
    }
  });
  if (plan.drive == Drive::polled) {
    plan.rings = rings_for(schedules_of(plan), plan.chunk_bytes, plan.fields_per_round);
  } else if (plan.has_network) {
    plan.staging = agree_on_staging(plan, most_peers, ranks);
  }
  return plan;
}

}  // namespace gridloom::schedule
