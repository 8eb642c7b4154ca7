#include "geometry/decomposition.hpp"

#include <algorithm>
#include <set>

#include "geometry/process_grid.hpp"
#include "unit/draws.hpp"

namespace gridloom::geometry {
namespace {

using testing::Draws;
using testing::for_seeds;

std::vector<int> ranks_holding(const Decomposition& decomposition, const Extents& cell) {
  std::vector<int> ranks;
  for (int rank = 0; rank < decomposition.ranks(); ++rank) {
    if (decomposition.box(rank).contains(cell)) ranks.push_back(rank);
  }
  return ranks;
}

bool tiles(const Decomposition& decomposition) {
  std::int64_t cells = 0;
  for (int rank = 0; rank < decomposition.ranks(); ++rank)
    cells += decomposition.box(rank).volume();
  bool once = cells == whole(decomposition.extents()).volume();
  for_each_cell(whole(decomposition.extents()), [&](const Extents& cell) {
    once = once && ranks_holding(decomposition, cell).size() == 1;
  });
  return once;
}

bool passes_tiling_check(const Bricks& bricks) {
  try {
    for (int rank = 0; rank < bricks.ranks(); ++rank) bricks.check_tiling(rank);
    return true;
  } catch (const Error&) {
    return false;
  }
}

/// Summed over the pencils along every axis.
int empty_ranks(const Extents& extents, const AxisList<int>& process_grid) {
  int empty = 0;
  for (int axis = 0; axis < extents.size(); ++axis) {
    const Grid grid(extents, pencil_parts(process_grid, axis), false);
    for (int rank = 0; rank < grid.ranks(); ++rank) empty += grid.box(rank).empty() ? 1 : 0;
  }
  return empty;
}

TEST(Decomposition, BoxesTileTheArray) {
  for_seeds(200, [](Draws& draws) {
    const Extents extents = draws.extents();
    EXPECT_TRUE(tiles(*draws.decomposition(extents, draws.between(1, 24))));
  });
}

TEST(Decomposition, OwnersAgreeWithASearchOfEveryCell) {
  for_seeds(1000, [](Draws& draws) {
    const Extents extents = draws.extents();
    const auto decomposition = draws.decomposition(extents, draws.between(1, 24));
    const Box region = draws.region(extents);
    std::set<int> expected;
    for_each_cell(region, [&](const Extents& cell) {
      expected.insert(ranks_holding(*decomposition, cell).at(0));
    });
    std::vector<int> found = decomposition->owners(region);
    std::sort(found.begin(), found.end());
    EXPECT_EQ(found, std::vector(expected.begin(), expected.end()));
  });
}

TEST(Grid, RanksSitInRowsAndRemaindersGoToTheFirst) {
  const AxisList<int> parts = pencil_parts({2, 3}, 0);
  EXPECT_EQ(Grid({4, 5, 8}, parts, false).box(1), (Box{{0, 0, 3}, {4, 3, 6}}));
  EXPECT_EQ(Grid({4, 5, 8}, parts, false).box(5), (Box{{0, 3, 6}, {4, 5, 8}}));
  EXPECT_EQ(Grid({4, 5, 8}, parts, true).box(1), (Box{{0, 3, 0}, {4, 5, 3}}));
}

TEST(Decomposition, TheLargestBoxAndWholeAxesAgreeWithASearchOfEveryRank) {
  for_seeds(300, [](Draws& draws) {
    const Extents extents = draws.extents();
    const auto decomposition = draws.decomposition(extents, draws.between(1, 24));
    std::int64_t most = 0;
    auto is_whole = AxisList<bool>::filled(extents.size(), true);
    for (int rank = 0; rank < decomposition->ranks(); ++rank) {
      const Box box = decomposition->box(rank);
      most = std::max(most, box.volume());
      for (int a = 0; a < extents.size(); ++a) {
        if (!box.empty() && box.extent(a) != extents[a]) is_whole[a] = false;
      }
    }
    EXPECT_EQ(decomposition->largest_box().volume(), most);
    for (int a = 0; a < extents.size(); ++a) EXPECT_EQ(decomposition->is_whole(a), is_whole[a]);
  });
}

TEST(Grid, GridsDescribeAlikeOnlyIfTheirCutsAreEqual) {
  const Grid even({10, 3}, {4, 1}, false);
  const auto described = [&](const Cuts& cuts) { return even.cut({10, 3}, cuts).describe(); };
  EXPECT_EQ(described({{0, 3, 6, 8, 10}, {0, 3}}), even.describe());
  EXPECT_NE(described({{0, 2, 4, 7, 10}, {}}), even.describe());
  EXPECT_NE(described({{0, 2, 4, 7, 10}, {}}), described({{0, 2, 5, 7, 10}, {}}));
}

TEST(Grid, RefusesCutsThatDoNotSuitIt) {
  const Grid even({10, 3}, {2, 1}, false);
  for (const Cuts& cuts : {Cuts{{0, 5, 10}}, Cuts{{0, 10}, {}}, Cuts{{1, 5, 10}, {}},
                           Cuts{{0, 5, 9}, {}}, Cuts{{0, 11, 10}, {}}, Cuts{{}, {0, 1, 3}}}) {
    EXPECT_THROW((void)even.cut({10, 3}, cuts), Error);
  }
}

TEST(Bricks, TheTilingCheckRefusesExactlyWhatDoesNotTile) {
  for_seeds(500, [](Draws& draws) {
    const Extents extents = draws.list(draws.between(1, 3), 1, 6);
    std::vector<Box> boxes = draws.tiling(extents, draws.between(1, 6));
    if (draws.coin()) boxes.front() = draws.region(extents);
    const Bricks bricks(extents, boxes);
    EXPECT_EQ(passes_tiling_check(bricks), tiles(bricks));
  });
}

TEST(ProcessGrid, NoOtherLeavesFewerRanksEmpty) {
  for_seeds(300, [](Draws& draws) {
    const Extents extents = draws.list(draws.between(2, max_axes), 1, 12);
    const int ranks = draws.between(1, 64);
    const AxisList<int> chosen =
        choose_process_grid(extents, {ranks, draws.between(1, 8), draws.coin()});
    ASSERT_NO_THROW(check_process_grid(chosen, extents.size(), ranks));
    for (int rival = 0; rival < 10; ++rival) {
      EXPECT_LE(empty_ranks(extents, chosen),
                empty_ranks(extents, draws.parts(chosen.size(), ranks)));
    }
  });
}

TEST(ProcessGrid, FewRanksTakeSlabsAndManyASquare) {
  EXPECT_EQ(choose_process_grid({256, 256, 256}, {4}), (AxisList<int>{1, 4}));
  EXPECT_EQ(choose_process_grid({4096, 4096, 4096}, {1 << 20}), (AxisList<int>{1024, 1024}));
}

TEST(ProcessGrid, RowsFillANodeUnlessThatTakesTooManyMessages) {
  const auto chosen = [](std::int64_t size, const Topology& topology) {
    return choose_process_grid({size, size, size}, topology);
  };
  EXPECT_EQ(chosen(1024, {512, 8}), (AxisList<int>{64, 8}));
  EXPECT_EQ(chosen(1024, {512, 8, /*is_column_major=*/true}), (AxisList<int>{8, 64}));
  EXPECT_EQ(chosen(1536, {3072, 96}), (AxisList<int>{32, 96}));
  EXPECT_LE(chosen(1024, {1024, 4})[0], 64);
}

}  // namespace
}  // namespace gridloom::geometry
