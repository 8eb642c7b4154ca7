#include "geometry/cut.hpp"

#include <algorithm>

#include "schedule/messages.hpp"
#include "unit/draws.hpp"

namespace gridloom::geometry {
namespace {

using schedule::Transfer;
using testing::Draws;
using testing::element_of;
using testing::for_seeds;

/// Every cell's element in the input, the output and the workspace.
std::vector<std::array<std::int64_t, 3>> elements_of(const std::vector<Transfer>& transfers) {
  std::vector<std::array<std::int64_t, 3>> elements;
  for (const Transfer& block : transfers) {
    for_each_cell(whole(block.extents), [&](const Extents& cell) {
      elements.push_back({element_of(block.from, cell), element_of(block.to, cell),
                          element_of(block.buffered, cell)});
    });
  }
  std::sort(elements.begin(), elements.end());
  return elements;
}

TEST(Cut, PartsTileTheBlockWithinTheLimit) {
  for_seeds(1000, [](Draws& draws) {
    const Extents extents = draws.extents();
    const std::int64_t cells = whole(extents).volume();
    const View from = draws.view(extents);
    const View to = draws.view(extents);
    const std::int64_t limit = draws.between(1, draws.coin() ? 20 : 2 * cells);
    const std::vector<Box> parts = cut(extents, from, to, limit);

    const View numbering = dense_view(extents, natural_order(extents.size()));
    std::vector<int> visits(cells);
    for (const Box& part : parts) {
      ASSERT_TRUE(!part.empty() && part.volume() <= limit);
      ASSERT_EQ(intersection(part, whole(extents)), part);
      for_each_cell(part, [&](const Extents& cell) { ++visits[element_of(numbering, cell)]; });
    }
    EXPECT_EQ(visits, std::vector(cells, 1));
    EXPECT_EQ(parts.size() == 1, limit >= cells);
  });
}

TEST(Cut, TheFastestAxesOfBothSidesAreCutLast) {
  const Extents extents{128, 10, 128};
  const std::vector<Box> parts =
      cut(extents, dense_view(extents, {0, 1, 2}), dense_view(extents, {2, 0, 1}), 128 * 128);
  ASSERT_EQ(parts.size(), 10U);
  for (const Box& part : parts) EXPECT_EQ(part.extents(), (Extents{128, 1, 128}));
}

TEST(Regroup, GroupsMoveTheSameCellsWithinTheLimit) {
  for_seeds(300, [](Draws& draws) {
    std::vector<Transfer> transfers(draws.between(0, 5));
    for (Transfer& transfer : transfers) {
      const Extents extents = draws.extents();
      transfer = {extents,
                  draws.view(extents),
                  draws.view(extents),
                  draws.view(extents),
                  zeros(extents.size()),
                  zeros(extents.size())};
    }
    const std::int64_t asked = draws.between(0, draws.coin() ? 10 : 2000);
    const std::int64_t limit = std::max<std::int64_t>(asked, 1);

    std::vector<Transfer> parts;
    std::int64_t room = 0;
    for (const std::vector<Transfer>& group : schedule::regroup(transfers, asked)) {
      ASSERT_GT(group.at(0).cells(), room) << "it would have fitted in the group before";
      room = limit;
      for (const Transfer& part : group) room -= parts.emplace_back(part).cells();
      ASSERT_GE(room, 0);
    }
    EXPECT_EQ(elements_of(parts), elements_of(transfers));
  });
}

}  // namespace
}  // namespace gridloom::geometry
