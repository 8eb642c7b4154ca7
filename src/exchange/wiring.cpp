#include "exchange/wiring.hpp"

#include <algorithm>
#include <utility>

#include "exchange/draft.hpp"
#include "geometry/cut.hpp"

namespace gridloom::exchange {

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

std::int64_t cells_of(const std::vector<Transfer>& parts) {
  std::int64_t cells = 0;
  for (const Transfer& part : parts) cells += part.cells();
  return cells;
}

std::vector<geometry::View> packed_views(const std::vector<Transfer>& parts) {
  std::vector<geometry::View> views;
  std::int64_t start = 0;
  for (const Transfer& part : parts) {
    views.push_back(geometry::dense_view(part.extents, order_of(part.from), start));
    start += part.cells();
  }
  return views;
}

Wiring restrided(Wiring planned, const geometry::Placement& from, const geometry::Placement& to) {
  const auto read = [&](std::vector<Transfer>& blocks) {
    for (Transfer& block : blocks) block.from = from.view({block.corner, block.corner});
  };
  const auto write = [&](std::vector<Transfer>& blocks) {
    for (Transfer& block : blocks) block.to = to.view({block.destination, block.destination});
  };
  read(planned.own);
  write(planned.own);
  for (std::vector<Peer>* peers : {&planned.direct, &planned.network}) {
    for (Peer& peer : *peers) {
      read(peer.sends);
      write(peer.receives);
    }
  }
  return planned;
}

Wiring wire(const Site& site, geometry::Schedule schedule, const geometry::Placement& from,
            const geometry::Placement& to, std::int64_t element_bytes, Sync sync) {
  const Draft draft(std::move(schedule), from, to, site.heap.mapped_ranks(), sync);
  return draft.complete(site.world.swap(draft.peers(), draft.introductions()), element_bytes);
}

}  // namespace gridloom::exchange
