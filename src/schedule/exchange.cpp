#include "schedule/exchange.hpp"

#include <numeric>
#include <set>
#include <utility>

#include "schedule/rows.hpp"
#include "schedule/walls.hpp"
#include "support/integer.hpp"

namespace gridloom::schedule {
namespace {

using geometry::Overlap;
using geometry::Placement;

/// The same layout on another rank.
Placement on_rank(const Placement& mine, int rank, const Extents& padding) {
  return {mine.shared_decomposition(), rank, {mine.options().order, mine.options().halo, padding}};
}

geometry::View view_at(const Placement& placement, const Extents& corner) {
  return placement.view({corner, corner});
}

std::vector<Transfer> transfers_of(const std::vector<Overlap>& blocks, const Placement& sender,
                                   const Placement& receiver) {
  std::vector<Transfer> transfers;
  transfers.reserve(blocks.size());
  for (const auto& [from, to] : blocks) {
    transfers.push_back(
        {to.extents(), sender.view(from), receiver.view(to), receiver.view(to), from.lo, to.lo});
  }
  return transfers;
}

/// Buffers `transfers` side by side after the first `cells`, and returns where they end. Each is
/// aligned as far as its own size is, which is all that wide accesses can use. So blocks of one
/// size leave no gaps, and a transpose between pencils needs hardly more room than its output has
/// cells.
std::int64_t buffer_after(std::int64_t cells, std::vector<Transfer>& transfers,
                          const Order& order) {
  for (Transfer& transfer : transfers) {
    cells = round_up(cells, std::gcd<std::int64_t>(transfer.cells(), 16));
    transfer.buffered = geometry::dense_view(transfer.extents, order, cells);
    cells += transfer.cells();
  }
  return cells;
}

void connect_peer(const Schedule& schedule, const Step& step, Peer& peer, const PeerInfo& info) {
  peer.indices = {info.indices.mine_there, info.indices.theirs_here};
  if (!schedule.members.empty()) return;  // They were connected before they were joined.
  const bool is_forward = schedule.direction == forward;
  if (step.source == input && step.kind == Step::copy) {
    const Placement theirs =
        on_rank(step.from, peer.rank, is_forward ? info.input_padding : info.output_padding);
    for (Transfer& block : peer.receives) block.from = view_at(theirs, block.from_corner);
  }
  if (step.target != output) return;
  const Placement theirs =
      on_rank(step.to, peer.rank, is_forward ? info.output_padding : info.input_padding);
  for (Transfer& block : peer.sends) block.buffered = block.to = view_at(theirs, block.to_corner);
  if (schedule.packs_output) buffer_after(info.buffer_start, peer.sends, step.to.options().order);
}

}  // namespace

Schedule copy_schedule(const Placement& from, const Placement& to, geometry::Overlaps overlaps,
                       std::int64_t element_bytes, const Machine& machine) {
  Schedule schedule{.in = {from, element_bytes}, .out = {to, element_bytes}, .packs_output = true};
  Step& step = schedule.steps.emplace_back(Step{.from = from,
                                                .to = to,
                                                .element_bytes = element_bytes,
                                                .sync = machine.sync,
                                                .overlaps = std::move(overlaps)});
  Slice& slice = step.slices.emplace_back(make_slice(step, step.overlaps, machine));
  std::int64_t cells = buffer_after(0, slice.own, to.options().order);
  for (std::vector<Peer>* route : {&slice.direct, &slice.network}) {
    for (Peer& peer : *route) {
      peer.buffer_start = cells;
      cells = buffer_after(cells, peer.receives, to.options().order);
    }
  }
  schedule.bytes[workspace_0] = cells * element_bytes;
  return schedule;
}

Schedule transpose_schedule(const Placement& from, const Placement& to, std::int64_t element_bytes,
                            const Machine& machine) {
  return copy_schedule(
      from, to, geometry::transpose_overlaps(from.decomposition(), to.decomposition(), from.rank()),
      element_bytes, machine);
}

Schedule halo_schedule(const Placement& placement, const geometry::GhostRegion& ghosts,
                       detail::Element element, const Machine& machine) {
  Schedule schedule =
      copy_schedule(placement, placement,
                    geometry::halo_overlaps(placement.decomposition(), ghosts, placement.rank()),
                    element.bytes, machine);
  schedule.is_single_span = true;
  schedule.steps.front().sums = wall_sums(placement, ghosts, element, machine.memory);
  return schedule;
}

Slice make_slice(const Step& step, const geometry::Overlaps& overlaps, const Machine& machine) {
  // Of a source, this matters only to a copy, whose elements have one size at both ends.
  const auto on_peer = [&](const Placement& mine, Buffer buffer, int rank) {
    if (!is_workspace(buffer)) return on_rank(mine, rank, mine.options().padding);
    return in_workspace(mine.shared_decomposition(), rank, mine.options().order, step.element_bytes,
                        machine.memory);
  };
  Slice slice;
  std::set<int> listed{step.from.rank()};
  for (const auto& [rank, sends, receives] : overlaps) {
    if (rank == step.from.rank()) {
      slice.own = transfers_of(sends, step.from, step.to);
      continue;
    }
    listed.insert(rank);
    (machine.maps(rank) ? slice.direct : slice.network)
        .push_back({rank, transfers_of(sends, step.from, on_peer(step.to, step.target, rank)),
                    transfers_of(receives, on_peer(step.from, step.source, rank), step.to)});
  }
  if (step.sync != Sync::barrier) return slice;
  for (const int rank : machine.mapped) {
    if (!listed.contains(rank)) slice.direct.push_back({rank, {}, {}});
  }
  return slice;
}

std::map<int, PeerInfo> infos_for_peers(const std::vector<const Schedule*>& schedules) {
  const Extents& input_padding = schedules.front()->in.placement.options().padding;
  const Extents& output_padding = schedules.front()->out.placement.options().padding;
  std::map<int, PeerInfo> infos;
  for (const auto route : {&Slice::direct, &Slice::network}) {
    int count = 0;
    for (const Schedule* schedule : schedules) {
      for_each_slice(*schedule, [&](const Step& /*step*/, const Slice& slice) {
        for (const Peer& peer : slice.*route) {
          const PeerInfo info{input_padding, output_padding, peer.buffer_start, {count, 0}};
          count += infos.try_emplace(peer.rank, info).second ? 1 : 0;
        }
      });
    }
  }
  return infos;
}

void connect(Schedule& schedule, const std::map<int, PeerInfo>& told) {
  for_each_slice(schedule, [&](const Step& step, Slice& slice) {
    for (std::vector<Peer>* route : {&slice.direct, &slice.network}) {
      for (Peer& peer : *route) connect_peer(schedule, step, peer, told.at(peer.rank));
    }
  });
}

Schedule restrided(Schedule planned, const Placement& from, const Placement& to) {
  const auto read = [&](std::vector<Transfer>& blocks) {
    for (Transfer& block : blocks) block.from = view_at(from, block.from_corner);
  };
  const auto write = [&](std::vector<Transfer>& blocks) {
    for (Transfer& block : blocks) block.to = view_at(to, block.to_corner);
  };
  Step& step = planned.steps.front();
  step.from = planned.in.placement = from;
  step.to = planned.out.placement = to;
  Slice& slice = step.slices.front();
  read(slice.own);
  write(slice.own);
  for (std::vector<Peer>* route : {&slice.direct, &slice.network}) {
    for (Peer& peer : *route) {
      read(peer.sends);
      write(peer.receives);
    }
  }
  for (Message& message : slice.sends) read(message.parts);
  for (Message& message : slice.receives) write(message.parts);
  return planned;
}

}  // namespace gridloom::schedule
