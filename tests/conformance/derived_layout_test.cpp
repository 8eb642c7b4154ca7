// Layouts that are made from a layout, against what their cells' owners should be.
#include <vector>

#include "support/dice.hpp"
#include "support/team.hpp"

namespace gridloom::testing {
namespace {

/// Expects each cell of `derived` on the rank that owns `source(cell)` of `parent`, and on no
/// other.
template <class Source>
void expect_owners(const Team& team, const Layout& parent, const Layout& derived,
                   const Source& source) {
  int wrong = 0;
  for_each_cell({Extents::filled(derived.axes(), 0), derived.extents()}, [&](const Extents& cell) {
    wrong += derived.box().contains(cell) != parent.box().contains(source(cell)) ? 1 : 0;
  });
  EXPECT_EQ(wrong, 0) << derived.describe();
  EXPECT_TRUE(derived.box(team.rank()) == derived.box());
  EXPECT_TRUE(derived.shares_decomposition(parent));
}

void exercise_plans(const Context& context, const Layout& layout, Dice& dice) {
  const Layout other = dice.any_layout(context, layout.extents(), 1);
  Trial::transpose(context, layout, other).exercise(1);
  Trial::halo(context, layout, dice.halo_options(layout.axes())).exercise(1);
}

TEST_ON(all_ranks, Layouts, ResizedOnesKeepTheCuts) {
  const Context context = team.context();
  for (int seed = 0; seed < repeats(20); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Dice dice(seed);
    const Layout cells = dice.any_layout(context, dice.extents(), 1);
    Extents extents = cells.extents();
    for (std::int64_t& n : extents) n = std::max<std::int64_t>(n + dice.between(-2, 2), 1);
    const Layout faces = cells.resized(extents);
    expect_owners(team, cells, faces, [&](Extents cell) {
      for (int a = 0; a < cell.size(); ++a) cell[a] = std::min(cell[a], cells.extents()[a] - 1);
      return cell;
    });
    EXPECT_TRUE(faces.order() == cells.order() && faces.halo() == cells.halo() &&
                faces.padding() == cells.padding());
    exercise_plans(context, faces, dice);
  }
}

TEST_ON(all_ranks, Layouts, SectionsStayWithTheirOwners) {
  const Context context = team.context();
  for (int seed = 0; seed < repeats(20); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Dice dice(seed);
    const Layout cells = dice.any_layout(context, dice.extents(), 1);
    const int surely_kept = dice.between(0, cells.axes() - 1);
    AxisList<Indices> indices;
    AxisList<int> kept;
    for (int a = 0; a < cells.axes(); ++a) {
      const int lo = dice.between(0, cells.extents()[a] - 1);
      const Indices range{lo, dice.between(lo + 1, cells.extents()[a] + 1), dice.between(1, 2)};
      indices.push_back(a != surely_kept && dice.coin() ? Indices(lo) : range);
      if (!indices[a].is_single) kept.push_back(a);
    }
    const Layout part = cells.section(indices);
    EXPECT_TRUE(part.with({}).root_axes() == kept);
    expect_owners(team, cells, part, [&](const Extents& cell) {
      Extents source;
      for (const Indices& of_axis : indices) source.push_back(of_axis.lo);
      for (int a = 0; a < cell.size(); ++a) source[kept[a]] += cell[a] * indices[kept[a]].step;
      return source;
    });
    exercise_plans(context, part, dice);
  }
}

TEST_ON(all_ranks, Layouts, SectionsKeepTheStorageOfTheirAxes) {
  const Pencils pencils(team.context(), {6, 7, 8});
  const Layout cells =
      pencils.along(0, {.order = {2, 0, 1}, .halo = {1, 2, 3}, .padding = {4, 5, 6}});
  const Layout wall = cells.section({{1, -1}, -1});
  EXPECT_TRUE(wall.extents() == Extents({4, 8}) && wall.order() == Order({1, 0}));
  EXPECT_TRUE(wall.halo() == Extents({1, 3}) && wall.padding() == Extents({4, 6}));
  EXPECT_TRUE(wall.section({0}).root_axes() == AxisList<int>({2}));
  EXPECT_TRUE(cells.section({{}, {}, 0}, {.halo = {0, 0}}).halo() == Extents({0, 0}));
  EXPECT_TRUE(wall.shares_decomposition(pencils.along(0)));
  EXPECT_FALSE(wall.shares_decomposition(Pencils(team.context(), {6, 8, 8}).along(0)));

  const auto refused = [](const char* words, const std::function<Layout()>& make) {
    return raises(ErrorKind::invalid_argument, {words}, make);
  };
  EXPECT_TRUE(refused("index -8 is outside axis 1", [&] { return cells.section({{}, -8}); }));
  EXPECT_TRUE(refused("none of its 6 cells", [&] { return cells.section({{3, 3}}); }));
  EXPECT_TRUE(refused("drop every axis", [&] { return cells.section({0, 0, 0}); }));
  EXPECT_TRUE(refused("must have 3 entries", [&] { return cells.resized({6, 7}); }));
}

}  // namespace
}  // namespace gridloom::testing
