// Which sums of a wall may run beside a GPU's exchange. The stand-in runs a launch's blocks one
// after another, so it would not show one that reads a ghost too soon.
#include "schedule/walls.hpp"

#include <map>

#include "unit/draws.hpp"

namespace gridloom::schedule {
namespace {

constexpr detail::Element doubles = detail::element_of<double>();

/// How often each element is written.
std::map<std::int64_t, int> targets_of(const std::vector<SumPass>& passes) {
  std::map<std::int64_t, int> counts;
  for (const SumPass& pass : passes) {
    for (const Sum& sum : pass) {
      for_each_cell(geometry::whole(sum.box.extents()),
                    [&](const Extents& cell) { ++counts[testing::element_of(sum.view, cell)]; });
    }
  }
  return counts;
}

TEST(WallSums, EarlyOnesReadOnlyOwnedCells) {
  int early = 0;
  testing::for_seeds(200, [&](testing::Draws& draws) {
    const int axes = draws.between(1, 3);
    const int ranks = draws.between(1, 6);
    const Extents halo = draws.list(axes, 0, 3);
    const geometry::Placement placement(draws.decomposition(draws.list(axes, 1, 7), ranks),
                                        draws.between(0, ranks - 1), {.halo = halo});
    geometry::GhostRegion ghosts{halo, halo, geometry::zeros(axes), {}, draws.between(0, 3) == 0};
    for (int a = 0; a < axes; ++a) {
      ghosts.periodic.push_back(draws.coin());
      const auto rule = [&] { return static_cast<Wall>(draws.between(0, 5)); };
      ghosts.walls.push_back({rule(), rule()});
    }

    const std::vector<SumPass> passes = wall_sums(placement, ghosts, doubles, Memory::device);
    EXPECT_EQ(targets_of(passes), targets_of(wall_sums(placement, ghosts, doubles, Memory::host)));
    for (const Sum& sum : passes.empty() ? SumPass() : passes.front()) {
      if (!sum.is_early) continue;
      ++early;
      for (const Sum::Term& term : sum.terms) {
        EXPECT_EQ(geometry::intersection(term.box, placement.box()), term.box);
      }
    }
  });
  EXPECT_GT(early, 100);
}

TEST(WallSums, OnlyTheEdgesOverAPeersGhostsAreLate) {
  const Extents halo{1, 1, 1};
  const geometry::Placement corner(
      std::make_shared<geometry::Grid>(Extents{8, 6, 4}, AxisList<int>{1, 2, 2}, false), 0,
      {.halo = halo});
  const geometry::GhostRegion ghosts{halo,      halo,
                                     {0, 0, 0}, {true, false, false},
                                     false,     {Wall::none, Wall::antireflect, Wall::symmetric}};
  const std::vector<SumPass> passes = wall_sums(corner, ghosts, doubles, Memory::device);
  ASSERT_EQ(passes.size(), 1U);
  std::vector<Box> late;
  for (const Sum& sum : passes.front()) {
    if (!sum.is_early) late.push_back(sum.box);
  }
  EXPECT_EQ(late, (std::vector<Box>{{{-1, -1, 2}, {9, 0, 3}}, {{-1, 3, -1}, {9, 4, 0}}}));
}

}  // namespace
}  // namespace gridloom::schedule
