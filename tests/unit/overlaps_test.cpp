#include "geometry/overlaps.hpp"

#include <algorithm>

#include "unit/draws.hpp"

namespace gridloom::geometry {
namespace {

using testing::Draws;
using testing::for_seeds;

/// One cell's journey: the sender, then the cell in its coordinates and in the receiver's.
using Move = std::array<std::int64_t, 1 + 2 * max_axes>;

Move move_of(int sender, const Extents& from, const Extents& to) {
  Move move{sender};
  std::copy(to.begin(), to.end(), std::copy(from.begin(), from.end(), move.begin() + 1));
  return move;
}

int owner_of(const Decomposition& decomposition, const Extents& cell) {
  int rank = 0;
  while (!decomposition.box(rank).contains(cell)) ++rank;
  return rank;
}

void expect_receives(const Overlaps& overlaps, std::vector<Move> expected) {
  std::vector<Move> found;
  for (const PeerOverlap& shared : overlaps) {
    for (const Overlap& block : shared.receives) {
      ASSERT_EQ(block.from.extents(), block.to.extents());
      ASSERT_FALSE(block.to.empty());
      for_each_cell(block.to, [&](const Extents& cell) {
        Extents source = cell;
        for (int a = 0; a < cell.size(); ++a) source[a] += block.from.lo[a] - block.to.lo[a];
        found.push_back(move_of(shared.peer, source, cell));
      });
    }
  }
  std::sort(found.begin(), found.end());
  std::sort(expected.begin(), expected.end());
  EXPECT_EQ(found, expected);
}

/// Each pair has its mirror image on the peer, and a rank's links go round from itself.
void expect_ends_match(const std::vector<Overlaps>& schedules) {
  const auto ranks = static_cast<int>(schedules.size());
  for (int rank = 0; rank < ranks; ++rank) {
    int distance = -1;
    for (const PeerOverlap& shared : schedules[rank]) {
      const int previous = std::exchange(distance, (shared.peer - rank + ranks) % ranks);
      EXPECT_LT(previous, distance);
      EXPECT_FALSE(shared.sends.empty() && shared.receives.empty());
      const Overlaps& theirs = schedules[shared.peer];
      const auto mirror = std::ranges::find(theirs, rank, &PeerOverlap::peer);
      ASSERT_TRUE(mirror != theirs.end());
      EXPECT_TRUE(shared.sends == mirror->receives);
    }
  }
}

GhostRegion draw_ghosts(Draws& draws, int axes) {
  const int widest = axes <= 2 ? 9 : 2;  // Some wrap around the array several times.
  GhostRegion ghosts{
      draws.list(axes, 0, widest), draws.list(axes, 0, widest), zeros(axes), {}, draws.coin()};
  for (int a = 0; a < axes; ++a) {
    ghosts.periodic.push_back(draws.coin());
    if (draws.between(0, 4) > 0) continue;
    ghosts.span[a] = std::exchange(ghosts.low[a], 0);
    ghosts.high[a] = 0;
  }
  return ghosts;
}

/// The oracle. A cell that is spanned comes from the owner of the nearest cell that is not.
std::vector<Move> ghost_moves(const Decomposition& decomposition, const GhostRegion& ghosts,
                              const Box& owned) {
  std::vector<Move> moves;
  if (owned.empty()) return moves;
  Box stored = owned;
  for (int a = 0; a < owned.axes(); ++a) {
    stored.lo[a] -= ghosts.low[a] + ghosts.span[a];
    stored.hi[a] += ghosts.high[a] + ghosts.span[a];
  }
  for_each_cell(stored, [&](const Extents& cell) {
    Extents source = cell;
    Extents anchor = cell;
    int axes_outside = 0;
    for (int a = 0; a < cell.size(); ++a) {
      const std::int64_t nearest = std::clamp(cell[a], owned.lo[a], owned.hi[a] - 1);
      const std::int64_t extent = decomposition.extents()[a];
      if (ghosts.span[a] > 0) {
        anchor[a] = nearest;
      } else if (cell[a] != nearest) {
        ++axes_outside;
        if (ghosts.periodic[a]) anchor[a] = source[a] = (cell[a] % extent + extent) % extent;
      }
    }
    if (axes_outside == 0 || (ghosts.faces_only && axes_outside > 1)) return;
    if (!whole(decomposition.extents()).contains(anchor)) return;
    moves.push_back(move_of(owner_of(decomposition, anchor), source, cell));
  });
  return moves;
}

TEST(Overlaps, ATransposeBringsEachCellOnceFromItsOwner) {
  for_seeds(300, [](Draws& draws) {
    const Extents extents = draws.extents();
    const int ranks = draws.between(1, 12);
    const auto from = draws.decomposition(extents, ranks);
    const auto to = draws.decomposition(extents, ranks);
    std::vector<Overlaps> schedules;
    for (int rank = 0; rank < ranks; ++rank) {
      std::vector<Move> expected;
      for_each_cell(to->box(rank), [&](const Extents& cell) {
        expected.push_back(move_of(owner_of(*from, cell), cell, cell));
      });
      expect_receives(schedules.emplace_back(transpose_overlaps(*from, *to, rank)), expected);
    }
    expect_ends_match(schedules);
  });
}

TEST(Overlaps, AHaloFillsEachGhostOnceFromItsOwner) {
  for_seeds(1000, [](Draws& draws) {
    const int axes = draws.between(1, max_axes);
    const Extents extents = draws.list(axes, 1, 18 / axes);
    const auto decomposition = draws.decomposition(extents, draws.between(1, 12));
    const GhostRegion ghosts = draw_ghosts(draws, axes);
    std::vector<Overlaps> schedules;
    for (int rank = 0; rank < decomposition->ranks(); ++rank) {
      expect_receives(schedules.emplace_back(halo_overlaps(*decomposition, ghosts, rank)),
                      ghost_moves(*decomposition, ghosts, decomposition->box(rank)));
    }
    expect_ends_match(schedules);
  });
}

}  // namespace
}  // namespace gridloom::geometry
