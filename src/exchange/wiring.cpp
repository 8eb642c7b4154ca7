#include "exchange/wiring.hpp"

#include <algorithm>

#include "geometry/boxes.hpp"
#include "geometry/cut.hpp"
#include "support/integer.hpp"

namespace gridloom::exchange {
namespace {

using geometry::Link;
using geometry::Piece;
using geometry::View;

/// How a rank stores its box of one layout.
struct Storage {
  View owned;
  Extents lo;

  explicit Storage(const geometry::Placement& placement)
      : owned(placement.view(placement.box())), lo(placement.box().lo) {}

  [[nodiscard]] View view(const Box& cells) const {
    return owned.at(geometry::shifted(cells, geometry::negated(lo)).lo);
  }
};

/// What a rank tells one peer at planning.
struct Introduction {
  Storage input;
  Storage output;
  std::int64_t parking = 0;  ///< Where that peer's blocks start in the workspace.
  int seat = 0;
};

/// Each parked block starts where wide accesses are aligned.
std::int64_t parked_cells(const Piece& piece) { return round_up(piece.to.volume(), 16); }

std::vector<Transfer> transfers(const std::vector<Piece>& pieces, const Introduction& sender,
                                const Introduction& receiver, const Order& order) {
  std::vector<Transfer> all;
  std::int64_t parking = receiver.parking;
  for (const Piece& piece : pieces) {
    const Extents extents = piece.to.extents();
    all.push_back({extents, sender.input.view(piece.from), receiver.output.view(piece.to),
                   geometry::dense_view(extents, order, parking)});
    parking += parked_cells(piece);
  }
  return all;
}

void add_empty_links(geometry::Schedule& schedule, const std::vector<int>& ranks) {
  for (const int rank : ranks) {
    const auto is_to_rank = [rank](const Link& link) { return link.peer == rank; };
    if (std::none_of(schedule.begin(), schedule.end(), is_to_rank))
      schedule.push_back({rank, {}, {}});
  }
}

}  // namespace

std::vector<std::vector<Transfer>> regroup(const std::vector<Transfer>& transfers,
                                           std::int64_t most_cells) {
  most_cells = std::max<std::int64_t>(most_cells, 1);
  std::vector<std::vector<Transfer>> groups;
  std::int64_t room = 0;
  for (const Transfer& transfer : transfers) {
    for (const Box& box : geometry::cut(transfer.extents, transfer.from, transfer.to, most_cells)) {
      if (box.volume() > room) {
        groups.emplace_back();
        room = most_cells;
      }
      groups.back().push_back(transfer.part(box));
      room -= box.volume();
    }
  }
  return groups;
}

Wiring wire(const Site& site, geometry::Schedule schedule, const geometry::Placement& from,
            const geometry::Placement& to, std::int64_t element_bytes, Sync sync) {
  const int me = site.world.rank();
  if (sync == Sync::barrier) add_empty_links(schedule, site.heap.mapped_ranks());

  std::vector<int> ranks;
  std::vector<Introduction> mine;
  std::int64_t parking = 0;
  int direct_seats = 0;
  int network_seats = 0;
  const auto is_direct = [&](int rank) { return site.heap.window(rank) != nullptr; };
  for (const Link& link : schedule) {
    int& seats = is_direct(link.peer) ? direct_seats : network_seats;
    ranks.push_back(link.peer);
    mine.push_back({Storage(from), Storage(to), parking, link.peer != me ? seats++ : 0});
    for (const Piece& piece : link.receives) parking += parked_cells(piece);
  }
  const std::vector<Introduction> theirs = site.world.swap(ranks, mine);

  Wiring wiring;
  wiring.element_bytes = element_bytes;
  wiring.sync = sync;
  wiring.parked_bytes = round_up(parking * element_bytes, 256);
  for (std::size_t i = 0; i < schedule.size(); ++i) {
    const Link& link = schedule[i];
    const Order& order = to.options().order;
    Peer peer{link.peer, transfers(link.sends, mine[i], theirs[i], order),
              transfers(link.receives, theirs[i], mine[i], order), theirs[i].seat};
    for (const Transfer& sent : peer.sends) wiring.sent_bytes += sent.cells() * element_bytes;
    if (link.peer == me) {
      wiring.own = std::move(peer.sends);
    } else {
      (is_direct(link.peer) ? wiring.direct : wiring.network).push_back(std::move(peer));
    }
  }
  return wiring;
}

}  // namespace gridloom::exchange
