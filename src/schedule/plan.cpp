#include "schedule/plan.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "geometry/slots.hpp"
#include "support/gpu_cache.hpp"
#include "support/integer.hpp"

namespace gridloom::schedule {
namespace {

std::vector<const Schedule*> schedules_of(const Plan& plan) {
  std::vector<const Schedule*> all;
  for (const Schedule& schedule : plan.schedules) all.push_back(&schedule);
  return all;
}

template <class Visit>
void for_each_slice_of(Plan& plan, const Visit& visit) {
  for (Schedule& schedule : plan.schedules) for_each_slice(schedule, visit);
}

template <class Visit>
void for_each_fused_slice(Plan& plan, const Visit& visit) {
  for_each_slice_of(plan, [&](const Step& step, Slice& slice) {
    if (step.kind == Step::fused) visit(step, slice);
  });
}

template <class Visit>
void for_each_message(Slice& slice, const Visit& visit) {
  std::ranges::for_each(slice.sends, visit);
  std::ranges::for_each(slice.receives, visit);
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

/// The transforms have one address for each field, so in all that a slice stores the fields lie
/// equally far apart: by the most that any rank has for one peer. What it receives counts too, for
/// a forecast, in which no other rank speaks.
void agree_on_field_strides(Plan& plan, const Collectives& ranks) {
  std::vector<std::int64_t> strides;
  for_each_fused_slice(plan, [&](const Step& step, const Slice& slice) {
    std::int64_t cells = 0;
    for (const Peer& peer : slice.network) {
      cells = std::max({cells, cells_of(peer.sends), cells_of(peer.receives)});
    }
    strides.push_back(round_up(cells * step.element_bytes, gpu_line_bytes));
  });
  if (strides.empty()) return;
  ranks.max(strides);
  auto stride = strides.begin();
  for_each_fused_slice(plan, [&](const Step& /*step*/, Slice& slice) {
    for_each_message(slice, [&](Message& message) { message.field_stride = *stride; });
    ++stride;
  });
}

/// Has a fused slice store the first field of each peer's blocks from byte `start_of(peer)` on.
template <class StartOf>
void place_sends(const Step& step, Slice& slice, const StartOf& start_of) {
  std::map<int, std::int64_t> offsets;
  for (Peer& peer : slice.network) {
    if (peer.sends.empty()) continue;
    const std::int64_t offset = offsets[peer.rank] = start_of(peer) / step.element_bytes;
    for (Transfer& block : peer.sends) block.from.offset += offset;
  }
  for (Message& message : slice.sends) {
    for (Transfer& part : message.parts) part.from.offset += offsets.at(message.peer);
  }
}

/// For a polled network. Even slices share the first part of the memory, and odd ones the rest.
/// Returns its bytes.
std::int64_t place_side_by_side(Plan& plan) {
  std::int64_t end = 0;
  for (const Buffer buffer : {slice_0, slice_1}) {
    const std::int64_t first = end;
    for_each_fused_slice(plan, [&](const Step& step, Slice& slice) {
      if (slice.buffer != buffer) return;
      std::int64_t next = first;
      place_sends(step, slice, [&](const Peer& peer) {
        const std::int64_t bytes = (plan.fields_per_round - 1) * slice.sends.front().field_stride +
                                   cells_of(peer.sends) * step.element_bytes;
        return std::exchange(next, next + round_up(bytes, gpu_line_bytes));
      });
      end = std::max(end, next);
    });
  }
  return end;
}

void place_in_slots(Plan& plan) {
  for_each_fused_slice(plan, [&](const Step& step, Slice& slice) {
    place_sends(step, slice, [&](const Peer& peer) {
      return plan.staging.send_slot(peer.indices.theirs_here, slice.sends.front().slot) +
             Staging::header_bytes;
    });
  });
}

/// Gives every slice the rounds of the rank that has the most. Returns a staging with no slots yet.
Staging agree_on_rounds(Plan& plan, int most_peers, const Collectives& ranks) {
  std::int64_t largest = 0;  // Of the messages that are packed.
  std::vector<std::int64_t> most;
  for_each_slice_of(plan, [&](const Step& step, Slice& slice) {
    most.push_back(slice.rounds);
    if (step.kind == Step::fused) return;
    for_each_message(slice, [&](const Message& each) { largest = std::max(largest, each.bytes); });
  });
  most.push_back(largest);
  ranks.max(most);

  const bool is_unlike = !plan.schedules.front().members.empty();
  Staging staging{.fields = is_unlike
                                ? plan.fields_per_round
                                : fields_per_message(std::max<std::int64_t>(most.back(), 1),
                                                     plan.chunk_bytes, plan.fields_per_round)};
  auto rounds = most.begin();
  for_each_slice_of(plan, [&](const Step& step, Slice& slice) {
    slice.rounds = static_cast<int>(*rounds++);
    // A slice is stored in one slot while the slice before is sent from the other.
    const bool overlaps = step.kind == Step::fused && slice.buffer == slice_1 && slice.rounds > 0;
    staging.depth =
        std::max(staging.depth,
                 overlaps ? 2 : geometry::slots_for(plan.chunk_bytes, most_peers, slice.rounds));
  });
  return staging;
}

/// The slots of two ranks fit the largest message between them.
void agree_on_slots(Plan& plan, const Collectives& ranks) {
  Staging& staging = plan.staging;
  staging.slots.resize(plan.network.size());
  for_each_slice_of(plan, [&](const Step& step, Slice& slice) {
    const int fields = step.kind == Step::fused ? plan.fields_per_round : staging.fields;
    for_each_message(slice, [&](const Message& message) {
      std::int64_t& bytes = staging.slots[message.indices.theirs_here].bytes;
      bytes = std::max(bytes, Staging::header_bytes + round_up(message.bytes_for(fields), 256));
    });
  });

  std::vector<int> peers;
  std::vector<std::int64_t> starts;
  staging.bytes = std::ssize(plan.network) * Staging::words_bytes;
  for (std::size_t p = 0; p < plan.network.size(); ++p) {
    peers.push_back(plan.network[p].rank);
    starts.push_back(staging.slots[p].start = staging.bytes);
    staging.bytes += staging.slots[p].bytes * 2 * staging.depth;
  }
  starts = ranks.swap_numbers(peers, std::move(starts));
  for (std::size_t p = 0; p < starts.size(); ++p) staging.slots[p].start_there = starts[p];
  ranks.max({&staging.bytes, 1});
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
  if (!plan.has_network) return plan;
  agree_on_field_strides(plan, ranks);
  if (plan.drive == Drive::polled) {
    plan.rings = rings_for(schedules_of(plan), plan.chunk_bytes, plan.fields_per_round);
    plan.rings.stored_bytes = place_side_by_side(plan);
  } else {
    plan.staging = agree_on_rounds(plan, most_peers, ranks);
    agree_on_slots(plan, ranks);
    place_in_slots(plan);
  }
  return plan;
}

}  // namespace gridloom::schedule
