// The documented boxes and strides, on which the oracle of the other tests relies.
#include <algorithm>
#include <vector>

#include "support/team.hpp"

namespace gridloom::testing {
namespace {

/// Narrows `axis` of a whole box to one of its `parts`. The first parts take the remainder.
Box cut(Box box, int axis, int part, int parts) {
  const std::int64_t cells = box.hi[axis];
  box.hi[axis] = 0;
  for (int p = 0; p <= part; ++p) {
    box.lo[axis] = box.hi[axis];
    box.hi[axis] += cells / parts + (p < cells % parts ? 1 : 0);
  }
  return box;
}

TEST_ON(6, Layouts, PencilsFollowTheProcessGrid) {
  const Context context = team.context();
  const Box whole{{0, 0, 0}, {7, 11, 13}};
  for (const RankOrder rank_order : {RankOrder::row_major, RankOrder::column_major}) {
    const Pencils pencils(context, whole.hi, {.ranks = {2, 3}, .rank_order = rank_order});
    EXPECT_TRUE(pencils.ranks() == AxisList<int>({2, 3}));
    for (int axis = 0; axis < 3; ++axis) {
      const Layout layout = pencils.along(axis);
      for (int rank = 0; rank < 6; ++rank) {
        const bool by_rows = rank_order == RankOrder::row_major;
        const Box rows = cut(whole, axis == 0 ? 1 : 0, by_rows ? rank / 3 : rank % 2, 2);
        const Box box = cut(rows, axis == 2 ? 1 : 2, by_rows ? rank % 3 : rank / 2, 3);
        EXPECT_TRUE(layout.box(rank) == box) << "rank " << rank << " along " << axis;
      }
      EXPECT_TRUE(layout.box() == layout.box(team.rank()));
    }
  }
}

TEST_ON(6, Layouts, PencilsAreCutWhereTheCallerSays) {
  const Pencils pencils(team.context(), {7, 11, 13}, {.ranks = {2, 3}});
  const Cuts cuts{{0, 1, 7}, {}, {0, 9, 9, 13}};
  const int row = team.rank() / 3;
  const int column = team.rank() % 3;
  const Box expected{{cuts[0][row], 0, cuts[2][column]},
                     {cuts[0][row + 1], 11, cuts[2][column + 1]}};
  EXPECT_TRUE(pencils.cut(1, cuts).box() == expected);
}

TEST_ON(all_ranks, Layouts, SlabsSplitOneAxis) {
  const Box whole{{0, 0, 0}, {13, 17, 19}};
  const Slabs slabs(team.context(), whole.hi);
  for (int axis = 0; axis < 3; ++axis) {
    EXPECT_TRUE(slabs.across(axis).box() == cut(whole, axis, team.rank(), team.size()));
  }
}

TEST_ON(all_ranks, Layouts, ChosenPencilsTileTheArray) {
  const Pencils pencils(team.context(), {7, 11, 13});
  EXPECT_EQ(pencils.ranks()[0] * pencils.ranks()[1], team.size());
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<int> owners(1001);
    for (int rank = 0; rank < team.size(); ++rank) {
      for_each_cell(pencils.along(axis).box(rank),
                    [&](const Extents& g) { ++owners.at(g[0] + 7 * (g[1] + 11 * g[2])); });
    }
    EXPECT_EQ(std::count(owners.begin(), owners.end(), 1), 1001);
  }
}

TEST_ON(1, Layouts, StridesCountGhostsAndPadding) {
  const Layout layout =
      Pencils(team.context(), {4, 5, 6})
          .along(0, {.order = {1, 2, 0}, .halo = {1, 2, 0}, .padding = {0, 1, 3}});
  // The stored extents are 6, 10 and 9.
  EXPECT_TRUE(layout.strides() == Extents({90, 1, 10}));
  EXPECT_EQ(layout.origin(), 92);
  EXPECT_EQ(layout.size(), 540);
  EXPECT_EQ(layout.index({-1, -2, 0}), 0);
}

TEST_ON(2, Layouts, ARankThatOwnsNothingStoresNothing) {
  const Layout layout = Slabs(team.context(), {1, 4}).across(0, {.halo = {1, 1}});
  EXPECT_EQ(layout.size(), team.rank() == 0 ? 18 : 0);
}

}  // namespace
}  // namespace gridloom::testing
