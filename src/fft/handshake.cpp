#include "fft/handshake.hpp"

#include <algorithm>
#include <vector>

namespace gridloom::fft {

// Every rank has an array with a byte for each rank, and sends its own.
Handshake::Handshake(exchange::Site& site, const std::string& name, Exchanges& exchanges)
    : block_(site.heap.allocate(site.world.size(), name)) {
  const int rank = site.world.rank();
  const std::vector<int> peers = exchanges.peers();
  std::vector<int> is_chosen(peers.size());
  const auto lower = std::ranges::lower_bound(peers, rank) - peers.begin();
  if (lower > 0) is_chosen[lower - 1] = 1;
  const std::vector<int> has_chosen = site.world.swap(peers, is_chosen);

  const auto byte_of = [](int owner) {
    const Box cell{{owner}, {owner + 1}};
    return geometry::Piece{cell, cell};
  };
  geometry::Schedule schedule;
  for (std::size_t p = 0; p < peers.size(); ++p) {
    if (is_chosen[p] == 0 && has_chosen[p] == 0) continue;
    schedule.push_back({peers[p], {byte_of(rank)}, {byte_of(peers[p])}});
  }
  const Extents all{site.world.size()};
  const geometry::Placement bytes =
      geometry::Placement(
          std::make_shared<geometry::Grid>(all, AxisList<int>{site.world.size()}, false), rank, {})
          .part({{0}, all}, {0, {1}});
  executor_ = &exchanges.add({{}, schedule, bytes, bytes, 1, true, nullptr, 1, Sync::signal});
}

}  // namespace gridloom::fft
