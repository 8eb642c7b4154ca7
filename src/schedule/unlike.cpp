#include "schedule/unlike.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "support/integer.hpp"

namespace gridloom::schedule {
namespace {

void connect_alone(Schedule& field, const Collectives& ranks) {
  std::map<int, PeerInfo> infos = infos_for_peers({&field});
  std::vector<int> peers;
  std::vector<PeerInfo> mine;
  for (const auto& [rank, info] : infos) {
    peers.push_back(rank);
    mine.push_back(info);
  }
  const std::vector<PeerInfo> theirs = ranks.swap(peers, std::move(mine));
  for (std::size_t p = 0; p < peers.size(); ++p) infos[peers[p]] = theirs[p];
  connect(field, infos);
}

/// The entry for `rank`, which is added if there is none.
template <class Entry>
Entry& entry_for(std::vector<Entry>& entries, int Entry::*key, int rank) {
  const auto found = std::ranges::find(entries, rank, key);
  if (found != entries.end()) return *found;
  entries.emplace_back().*key = rank;
  return entries.back();
}

/// A schedule that moves nothing yet, and counts in bytes.
Schedule without_fields(const Schedule& first) {
  const Step& step = first.steps.front();
  return {.in = first.in,
          .out = first.out,
          .is_single_span = true,
          .steps = {{.from = step.from,
                     .to = step.to,
                     .element_bytes = 1,
                     .sync = step.sync,
                     .slices = std::vector<Slice>(1)}},
          .packs_output = true};
}

void add_member(Schedule& all, Schedule member) {
  const auto field = static_cast<int>(all.members.size());
  const auto append = [&](std::vector<Transfer>& to, const std::vector<Transfer>& blocks) {
    for (Transfer block : blocks) {
      block.field = field;
      block.cell_size = member.in.element_bytes;
      to.push_back(block);
    }
  };
  Step& step = all.steps.front();
  Slice& slice = step.slices.front();
  const Slice& its = member.steps.front().slices.front();
  append(slice.own, its.own);
  for (const auto route : {&Slice::direct, &Slice::network}) {
    for (const Peer& peer : its.*route) {
      Peer& same = entry_for(slice.*route, &Peer::rank, peer.rank);
      append(same.sends, peer.sends);
      append(same.receives, peer.receives);
    }
  }
  for (const geometry::PeerOverlap& shared : member.steps.front().overlaps) {
    entry_for(step.overlaps, &geometry::PeerOverlap::peer, shared.peer);
  }

  const std::vector<SumPass>& passes = member.steps.front().sums;
  step.sums.resize(std::max(step.sums.size(), passes.size()));
  for (std::size_t pass = 0; pass < passes.size(); ++pass) {
    for (const Sum& sum : passes[pass]) step.sums[pass].emplace_back(sum).field = field;
  }
  all.members.push_back(std::move(member));
}

}  // namespace

std::deque<Schedule> joined(std::deque<Schedule> fields, int fields_per_round,
                            const Collectives& ranks) {
  std::int64_t room = 0;
  for (Schedule& field : fields) {
    connect_alone(field, ranks);
    raise_to(room, field.bytes[workspace_0]);
  }
  std::deque<Schedule> rounds;
  ranks.together([&] {
    for (Schedule& field : fields) {
      if (rounds.empty() || std::ssize(rounds.back().members) == fields_per_round) {
        rounds.emplace_back(without_fields(field)).bytes[workspace_0] = room;
      }
      add_member(rounds.back(), std::move(field));
    }
  });
  return rounds;
}

}  // namespace gridloom::schedule
