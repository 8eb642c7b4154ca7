// The part of wiring that needs no communication.
#pragma once

#include <cstdint>
#include <vector>

#include "exchange/wiring.hpp"

namespace gridloom::exchange {

/// How a rank stores its box of one layout.
struct Storage {
  geometry::View owned;
  Extents lo;

  explicit Storage(const geometry::Placement& placement)
      : owned(placement.view(placement.box())), lo(placement.box().lo) {}

  [[nodiscard]] geometry::View view(const Box& cells) const;
};

/// What a rank tells one peer at planning.
struct Introduction {
  Storage input;
  Storage output;
  std::int64_t parking = 0;  ///< Where that peer's blocks start in the workspace.
  int seat = 0;
};

/// One rank's wiring, before it has heard from its peers.
class Draft {
 public:
  /// `mapped_ranks` take the direct route. They rise, and include this rank.
  Draft(geometry::Schedule schedule, const geometry::Placement& from, const geometry::Placement& to,
        std::vector<int> mapped_ranks, Sync sync);

  /// The ranks to swap introductions with, which may include this one.
  [[nodiscard]] const std::vector<int>& peers() const { return peers_; }
  /// One for each of `peers`.
  [[nodiscard]] const std::vector<Introduction>& introductions() const { return mine_; }

  /// `theirs` has one introduction from each of `peers`.
  [[nodiscard]] Wiring complete(const std::vector<Introduction>& theirs,
                                std::int64_t element_bytes) const;

 private:
  [[nodiscard]] bool is_direct(int rank) const;

  geometry::Schedule schedule_;
  std::vector<int> mapped_ranks_;
  int rank_;
  Order parking_order_;
  Sync sync_;
  std::vector<int> peers_;
  std::vector<Introduction> mine_;
  std::int64_t parked_cells_ = 0;
};

}  // namespace gridloom::exchange
