#include "schedule/slices.hpp"

#include <algorithm>
#include <map>

#include "geometry/boxes.hpp"
#include "schedule/cost.hpp"
#include "schedule/exchange.hpp"
#include "schedule/messages.hpp"
#include "support/integer.hpp"

namespace gridloom::schedule {
namespace {

using geometry::Decomposition;
using geometry::Placement;

/// Every rank cuts its box along one axis into the same number of near-equal parts.
struct Slicing {
  int axis = 0;
  std::int64_t count = 1;

  [[nodiscard]] Box part(Box box, std::int64_t index) const {
    const std::int64_t planes = box.extent(axis);
    const auto start = [&](std::int64_t k) {
      return k * (planes / count) + std::min(k, planes % count);
    };
    box.hi[axis] = box.lo[axis] + start(index + 1);
    box.lo[axis] += start(index);
    return box;
  }
};

/// How many ranks one sends to, and how many of those are on other nodes.
struct Receivers {
  int all = 1;
  int remote = 0;
};

/// Of whichever has the most on other nodes: the two ends of the first node, or the last rank.
Receivers sample_receivers(const Decomposition& from, const Decomposition& to,
                           const Machine& machine) {
  const int per_node = std::min(machine.topology.ranks_per_node, from.ranks());
  Receivers worst;
  for (const int rank : {0, per_node - 1, from.ranks() - 1}) {
    const std::vector<int> owners = to.owners(from.box(rank));
    const auto remote = std::ranges::count_if(
        owners, [&](int owner) { return owner / per_node != rank / per_node; });
    if (remote > worst.remote) worst = {static_cast<int>(owners.size()), static_cast<int>(remote)};
  }
  return worst;
}

/// How many chunks a network peer gets of `bytes`, which all receivers share.
std::int64_t chunks_for_each(std::int64_t bytes, Receivers receivers, const Machine& machine) {
  const std::int64_t block = std::max<std::int64_t>(bytes / receivers.all, 1);
  return divide_up(block, chunk_bytes_for(machine, receivers.remote, block * receivers.remote));
}

double seconds_in_slices(const Step& step, std::int64_t bytes, Receivers receivers,
                         std::int64_t slices, const Machine& machine) {
  const std::int64_t block = std::max<std::int64_t>(bytes / receivers.all, 1);
  const std::int64_t rounds = stores_in_slots(step, machine.drive())
                                  ? 1
                                  : divide_up(chunks_for_each(bytes, receivers, machine), slices);
  const std::int64_t messages = rounds * receivers.remote;
  geometry::Counts counts{
      .transformed_bytes = static_cast<double>(bytes * step.arithmetic.axes.size()),
      .network_bytes = static_cast<double>(block * receivers.remote),
      .direct_peers = static_cast<double>(receivers.all - receivers.remote),
      .slices = static_cast<double>(slices),
      .packs = step.kind != Step::fused};
  count_messages(counts, machine, receivers.remote, rounds, messages, messages);
  counts.launches *= counts.slices;
  counts.host_messages *= counts.slices;
  return geometry::cost(counts,
                        geometry::default_speeds(machine.memory, machine.topology.ranks_per_node));
}

/// More slices need less memory and overlap more, but shrink the messages.
std::int64_t count_slices(const Step& step, const Decomposition& yielded, std::int64_t bytes,
                          std::int64_t most, const Machine& machine) {
  const Receivers receivers = sample_receivers(yielded, step.to.decomposition(), machine);
  if (receivers.remote == 0 && step.kind == Step::fused) return 1;
  if (machine.asked_chunk_bytes > 0) return most;
  if (receivers.remote == 0) {
    // A smaller slice takes a GPU little longer than its launches and signals.
    return machine.memory == Memory::host ? most
                                          : std::clamp<std::int64_t>(bytes / (32 * mib), 1, most);
  }

  // Slots that hold whole blocks should still be no larger than a chunk.
  const std::int64_t fewest = stores_in_slots(step, machine.drive())
                                  ? std::min(most, chunks_for_each(bytes, receivers, machine))
                                  : 1;
  std::map<std::int64_t, double, std::greater<>> seconds;
  double least = seconds[fewest] = seconds_in_slices(step, bytes, receivers, fewest, machine);
  for (std::int64_t count = most; count > fewest; count /= 2) {
    least =
        std::min(least, seconds[count] = seconds_in_slices(step, bytes, receivers, count, machine));
  }
  constexpr double negligible = 1.03;
  return std::ranges::find_if(seconds,
                              [&](auto entry) { return entry.second <= negligible * least; })
      ->first;
}

/// Along the slowest axis that is not transformed and has enough planes, or else has the most.
Slicing choose_slicing(const Step& step, const Decomposition& yielded, const FftProblem& problem,
                       const Machine& machine) {
  const Box largest = yielded.largest_box();
  const std::int64_t bytes = largest.volume() * step.element_bytes;
  const std::int64_t wanted = std::max<std::int64_t>(bytes / slice_bytes(problem, machine), 1);
  Slicing slicing;
  for (const int axis : step.from.options().order) {
    const std::int64_t count = std::min(wanted, largest.extent(axis));
    if (!contains(step.arithmetic.axes, axis) && count >= slicing.count) slicing = {axis, count};
  }
  slicing.count = count_slices(step, yielded, bytes, slicing.count, machine);
  return slicing;
}

/// What the senders' slices of that index hold of `overlaps`.
geometry::Overlaps within_slice(geometry::Overlaps overlaps, const Placement& yielded,
                                const Slicing& slicing, std::int64_t index) {
  const auto cut = [&](std::vector<geometry::Overlap>& blocks, int sender) {
    const Box slice = slicing.part(yielded.decomposition().box(sender), index);
    for (auto& [from, to] : blocks) from = to = geometry::intersection(from, slice);
    std::erase_if(blocks, [](const geometry::Overlap& block) { return block.from.empty(); });
  };
  for (geometry::PeerOverlap& shared : overlaps) {
    cut(shared.sends, yielded.rank());
    cut(shared.receives, shared.peer);
  }
  std::erase_if(overlaps, [](const geometry::PeerOverlap& shared) {
    return shared.sends.empty() && shared.receives.empty();
  });
  return overlaps;
}

/// A fused step stores each network peer's blocks side by side, in the order that they will have
/// there. `make_plan` finds them their place.
void send_from_packed_blocks(Slice& slice, const Order& order) {
  for (Peer& peer : slice.network) {
    for (std::vector<Transfer>* way : {&peer.sends, &peer.receives}) {
      std::int64_t cells = 0;
      for (Transfer& block : *way) {
        block.from = geometry::dense_view(block.extents, order, cells);
        cells += block.cells();
      }
    }
  }
}

/// The buffer of a staged step holds a sender's whole slice, which `cells_on` gives.
template <class CellsOn>
void send_from_whole_slice(Slice& slice, const Order& order, const CellsOn& cells_on) {
  const auto read = [&](std::vector<Transfer>& blocks, const Box& cells) {
    const geometry::View view = geometry::dense_view(cells.extents(), order);
    for (Transfer& block : blocks) {
      block.from = view.at(geometry::negated(cells.lo)).at(block.from_corner);
    }
  };
  slice.view = geometry::dense_view(slice.cells.extents(), order);
  read(slice.own, slice.cells);
  for (std::vector<Peer>* route : {&slice.direct, &slice.network}) {
    for (Peer& peer : *route) {
      read(peer.sends, slice.cells);
      read(peer.receives, cells_on(peer.rank));
    }
  }
}

}  // namespace

std::int64_t slice_bytes(const FftProblem& problem, const Machine& machine) {
  if (machine.asked_chunk_bytes > 0) return 8 * machine.asked_chunk_bytes;
  return std::clamp(problem.pencil_bytes() / 16, 4 * mib, 64 * mib);
}

void add_slices(Schedule& schedule, const Placement& yielded, const FftProblem& problem,
                const Machine& machine) {
  Step& step = schedule.steps.back();
  const Slicing slicing = choose_slicing(step, yielded.decomposition(), problem, machine);
  for (std::int64_t index = 0; index < slicing.count; ++index) {
    const auto cells_on = [&](int rank) {
      return slicing.part(yielded.decomposition().box(rank), index);
    };
    Slice slice = make_slice(step, within_slice(step.overlaps, yielded, slicing, index), machine);
    slice.cells = cells_on(yielded.rank());
    slice.buffer = index % 2 == 0 ? slice_0 : slice_1;
    if (step.kind == Step::fused) {
      send_from_packed_blocks(slice, step.to.options().order);
    } else {
      send_from_whole_slice(slice, problem.order_for(step.arithmetic.axes), cells_on);
      schedule.bytes[slice.buffer] =
          std::max(schedule.bytes[slice.buffer], slice.cells.volume() * step.element_bytes);
    }
    step.slices.push_back(std::move(slice));
  }
}

}  // namespace gridloom::schedule
