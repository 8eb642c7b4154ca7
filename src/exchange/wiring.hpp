// A schedule with both ends' memory filled in.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "copy/shape.hpp"
#include "exchange/producer.hpp"
#include "exchange/site.hpp"
#include "geometry/placement.hpp"
#include "geometry/schedule.hpp"

namespace gridloom::exchange {

/// One block. Its sender and its receiver hold equal copies, until either is `restrided`.
struct Transfer {
  Extents extents;
  geometry::View from;    ///< In the sender's input.
  geometry::View to;      ///< In the receiver's output.
  geometry::View parked;  ///< In the receiver's workspace.
  Extents corner{};       ///< Of the whole block, in the sender's global coordinates.
  Extents destination{};  ///< The same, in the receiver's.
  /// How many cells lie side by side at each end, in the sender's order and as planned.
  std::array<std::int64_t, 2> runs{};

  [[nodiscard]] const geometry::View& target(bool is_parked) const {
    return is_parked ? parked : to;
  }

  [[nodiscard]] Transfer part(const Box& box) const {
    return {box.extents(), from.at(box.lo), to.at(box.lo), parked.at(box.lo)};
  }

  [[nodiscard]] std::int64_t cells() const {
    std::int64_t product = 1;
    for (const std::int64_t extent : extents) product *= extent;
    return product;
  }
};

struct Peer {
  int rank = 0;
  std::vector<Transfer> sends;
  std::vector<Transfer> receives;
  /// Where this rank stands among the peer's own peers on the same route.
  int seat = 0;
};

struct Wiring {
  std::int64_t element_bytes = 0;
  Sync sync = Sync::signal;
  std::vector<Transfer> own;
  /// In barrier mode, every rank of the node, even one with nothing to exchange.
  std::vector<Peer> direct;
  std::vector<Peer> network;
  /// The workspace that one field needs, a multiple of 256.
  std::int64_t parked_bytes = 0;
  std::int64_t scratch_bytes = 0;  ///< The same, before it is rounded up.
  std::int64_t sent_bytes = 0;
  /// Whether the network route copies the own blocks, in the launch that packs its first message.
  bool packs_own = false;
  /// If there is one, it takes the place of the input.
  Producer* producer = nullptr;

  [[nodiscard]] copy::Shape shape(const Transfer& transfer, bool parked) const {
    return {transfer.extents, transfer.from, transfer.target(parked), element_bytes};
  }
};

/// Cuts large transfers and joins small ones, into groups of at most `most_cells` cells, but at
/// least one. A sender and a receiver get the same groups.
std::vector<std::vector<Transfer>> regroup(const std::vector<Transfer>& transfers,
                                           std::int64_t most_cells);

std::int64_t cells_of(const std::vector<Transfer>& parts);

/// Where a message holds each of `parts`: one after another, in the sender's memory order.
std::vector<geometry::View> packed_views(const std::vector<Transfer>& parts);

/// `planned`, with this rank's end of each block stored as `from` and `to` say. Peers know nothing
/// of it, and need not: where blocks are cut depends only on memory orders and on `Transfer::runs`.
Wiring restrided(Wiring planned, const geometry::Placement& from, const geometry::Placement& to);

/// Called on all ranks together. Chooses each peer's route, and learns its strides.
Wiring wire(const Site& site, geometry::Schedule schedule, const geometry::Placement& from,
            const geometry::Placement& to, std::int64_t element_bytes, Sync sync);

}  // namespace gridloom::exchange
