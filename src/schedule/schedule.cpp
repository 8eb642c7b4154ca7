#include "schedule/schedule.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "geometry/boxes.hpp"
#include "support/integer.hpp"

namespace gridloom::schedule {
namespace {

/// The peers that `step` has any blocks with, on one route.
std::set<int> ranks_on(const Step& step, std::vector<Peer> Slice::*route) {
  std::set<int> ranks;
  for (const Slice& slice : step.slices) {
    for (const Peer& peer : slice.*route) {
      if (!peer.sends.empty() || !peer.receives.empty()) ranks.insert(peer.rank);
    }
  }
  return ranks;
}

std::string describe_blocks(const Step& step) {
  const std::set<int> direct = ranks_on(step, &Slice::direct);
  std::string text;
  for (const geometry::PeerOverlap& shared : step.overlaps) {
    const char* route = direct.contains(shared.peer) ? "direct" : "network";
    text +=
        fmt::format("rank {}, {}\n{}", shared.peer,
                    shared.peer == step.from.rank() ? "itself" : route, geometry::describe(shared));
  }
  return text;
}

std::string describe_step(const Step& step) {
  if (step.kind == Step::handshake) return "handshake with the nearest peers";
  constexpr std::array buffers{"input", "output", "workspace 0", "workspace 1", "workspace 2"};
  const AxisList<int>& axes = step.arithmetic.axes;
  std::string text =
      fmt::format("{}{}, {} {} -> {} {}", step.name(),
                  axes.empty() ? "" : " transform of axes " + to_string(axes), buffers[step.source],
                  to_string(step.from.box()), buffers[step.target], to_string(step.to.box()));
  if (!step.is_exchange()) return text;
  return fmt::format("{}, with {} mapped and {} network peers, in {} slice{}", text,
                     ranks_on(step, &Slice::direct).size(), ranks_on(step, &Slice::network).size(),
                     step.slices.size(), step.slices.size() == 1 ? "" : "s");
}

}  // namespace

Transfer Transfer::part(const Box& box) const {
  return {box.extents(),
          from.at(box.lo),
          to.at(box.lo),
          buffered.at(box.lo),
          geometry::shifted(box, from_corner).lo,
          geometry::shifted(box, to_corner).lo,
          field,
          cell_size};
}

std::int64_t Transfer::cells() const { return geometry::whole(extents).volume(); }

std::int64_t cells_of(const std::vector<Transfer>& transfers) {
  std::int64_t cells = 0;
  for (const Transfer& transfer : transfers) cells += transfer.cells() * transfer.cell_size;
  return cells;
}

std::int64_t Step::sent_bytes() const {
  std::int64_t cells = 0;
  for (const geometry::PeerOverlap& shared : overlaps) {
    for (const geometry::Overlap& block : shared.sends) cells += block.from.volume();
  }
  return cells * element_bytes;
}

std::int64_t Schedule::start_of(Buffer part) const {
  std::int64_t start = 0;
  for (int before = workspace_0; before < part; ++before) start += round_up(bytes[before], 256);
  return start;
}

std::int64_t Schedule::workspace_bytes() const {
  return start_of(workspace_2) + round_up(bytes[workspace_2], 256);
}

std::int64_t Schedule::sent_bytes() const {
  std::int64_t sum = 0;
  for (const Step& step : steps) sum += step.is_exchange() ? step.sent_bytes() : 0;
  for (const Schedule& member : members) sum += member.sent_bytes();
  return sum;
}

std::string describe(const Schedule& schedule) {
  const Step& first = schedule.steps.front();
  if (schedule.steps.size() == 1 && first.kind == Step::copy) return describe_blocks(first);
  std::string text;
  for (std::size_t s = 0; s < schedule.steps.size(); ++s) {
    text += fmt::format("step {}  {}\n", s, describe_step(schedule.steps[s]));
  }
  return text;
}

}  // namespace gridloom::schedule
