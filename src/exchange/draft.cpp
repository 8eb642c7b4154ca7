#include "exchange/draft.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

#include "geometry/boxes.hpp"
#include "geometry/cut.hpp"
#include "support/integer.hpp"

namespace gridloom::exchange {
namespace {

using geometry::Link;
using geometry::Piece;

/// Parks `piece` after the first `cells`, and returns where it starts. It is aligned as far as its
/// own size is, which is all that wide accesses can use. So blocks of one size leave no gaps, and a
/// transpose between pencils needs hardly more room than its output has cells.
std::int64_t park(const Piece& piece, std::int64_t& cells) {
  const std::int64_t start = round_up(cells, std::gcd<std::int64_t>(piece.to.volume(), 16));
  cells = start + piece.to.volume();
  return start;
}

std::vector<Transfer> transfers(const std::vector<Piece>& pieces, const Introduction& sender,
                                const Introduction& receiver, const Order& order) {
  std::vector<Transfer> all;
  std::int64_t parking = receiver.parking;
  for (const Piece& piece : pieces) {
    const Extents extents = piece.to.extents();
    const geometry::View from = sender.input.view(piece.from);
    const geometry::View to = receiver.output.view(piece.to);
    all.push_back(
        {extents,
         from,
         to,
         geometry::dense_view(extents, order, park(piece, parking)),
         piece.from.lo,
         piece.to.lo,
         {dense_cells(extents, order_of(from), from), dense_cells(extents, order_of(from), to)}});
  }
  return all;
}

void add_empty_links(geometry::Schedule& schedule, const std::vector<int>& ranks) {
  std::set<int> linked;
  for (const Link& link : schedule) linked.insert(link.peer);
  for (const int rank : ranks) {
    if (!linked.contains(rank)) schedule.push_back({rank, {}, {}});
  }
}

}  // namespace

geometry::View Storage::view(const Box& cells) const {
  return owned.at(geometry::shifted(cells, geometry::negated(lo)).lo);
}

Draft::Draft(geometry::Schedule schedule, const geometry::Placement& from,
             const geometry::Placement& to, std::vector<int> mapped_ranks, Sync sync)
    : schedule_(std::move(schedule)),
      mapped_ranks_(std::move(mapped_ranks)),
      rank_(from.rank()),
      parking_order_(to.options().order),
      sync_(sync) {
  if (sync == Sync::barrier) add_empty_links(schedule_, mapped_ranks_);
  int direct_seats = 0;
  int network_seats = 0;
  for (const Link& link : schedule_) {
    int& seats = is_direct(link.peer) ? direct_seats : network_seats;
    peers_.push_back(link.peer);
    mine_.push_back({Storage(from), Storage(to), parked_cells_, link.peer != rank_ ? seats++ : 0});
    for (const Piece& piece : link.receives) park(piece, parked_cells_);
  }
}

bool Draft::is_direct(int rank) const {
  return std::binary_search(mapped_ranks_.begin(), mapped_ranks_.end(), rank);
}

Wiring Draft::complete(const std::vector<Introduction>& theirs, std::int64_t element_bytes) const {
  Wiring wiring;
  wiring.element_bytes = element_bytes;
  wiring.sync = sync_;
  wiring.scratch_bytes = parked_cells_ * element_bytes;
  wiring.parked_bytes = round_up(wiring.scratch_bytes, 256);
  for (std::size_t i = 0; i < schedule_.size(); ++i) {
    const Link& link = schedule_[i];
    Peer peer{link.peer, transfers(link.sends, mine_[i], theirs[i], parking_order_),
              transfers(link.receives, theirs[i], mine_[i], parking_order_), theirs[i].seat};
    wiring.sent_bytes += cells_of(peer.sends) * element_bytes;
    if (link.peer == rank_) {
      wiring.own = std::move(peer.sends);
    } else {
      (is_direct(link.peer) ? wiring.direct : wiring.network).push_back(std::move(peer));
    }
  }
  return wiring;
}

}  // namespace gridloom::exchange
