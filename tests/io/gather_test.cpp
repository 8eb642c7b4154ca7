// Whole arrays are made cell by cell from global indices.
#include <gridloom/gather.hpp>

#include "support/dice.hpp"
#include "support/field.hpp"
#include "support/team.hpp"

namespace gridloom::testing {
namespace {

using Triple = std::array<std::byte, 3>;

std::span<Triple> triples(const Field& field) {
  return {reinterpret_cast<Triple*>(field.bytes().data()), field.bytes().size() / sizeof(Triple)};
}

/// Every `step`th cell of `region`, with the axes in `order`.
std::vector<Triple> picked(const Pattern& pattern, const Box& region, const Extents& step,
                           const Order& order) {
  Box loops;
  for (const int axis : order) {
    loops.lo.push_back(0);
    loops.hi.push_back((region.extent(axis) + step[axis] - 1) / step[axis]);
  }
  std::vector<Triple> values;
  for_each_cell(loops, [&](const Extents& counters) {
    Extents cell = region.lo;
    for (int i = 0; i < order.size(); ++i) cell[order[i]] += counters[i] * step[order[i]];
    pattern.write(cell, values.emplace_back().data());
  });
  return values;
}

Order shuffled_axes(Dice& dice, int axes) {
  Order order;
  for (int a = 0; a < axes; ++a) {
    order.push_back(a);
    std::swap(order[a], order[dice.between(0, a)]);
  }
  return order;
}

TEST_ON(all_ranks, Gathers, AnyRegionReachesAnyRoot) {
  const Context context = team.context();
  Dice dice(1);
  for (int trial = 0; trial < repeats(40); ++trial) {
    const Layout layout = dice.any_layout(context, dice.extents(), 2);
    const Pattern pattern{3, next_series()};
    Field u(context, layout.size() * 3, dice.one_of(all_kinds));
    u.poison();
    paint_owned(u.model(), layout, pattern);
    u.upload();

    Box region{Extents::filled(layout.axes(), 0), layout.extents()};
    Extents step = Extents::filled(layout.axes(), 1);
    for (int a = 0; a < layout.axes() && trial % 3 > 0; ++a) {
      region.lo[a] = dice.between(0, int(region.hi[a] / 2));
      region.hi[a] -= dice.between(0, int(region.extent(a) / 2));
      step[a] = dice.between(1, 3);
    }
    GatherOptions options{dice.between(0, team.size() - 1), region, step,
                          shuffled_axes(dice, layout.axes())};
    if (dice.coin()) options.root.reset();
    std::vector<Triple> expected = picked(pattern, region, step, options.order);
    options.staging_bytes = 3 * (1 + std::ssize(expected) / dice.between(1, 6));
    if (options.root.value_or(team.rank()) != team.rank()) expected.clear();

    EXPECT_TRUE(gather(context, layout, triples(u), options) == expected) << trial;
    Field whole(context, std::ssize(expected) * 3, Kind::own);
    whole.poison();
    whole.upload();
    gather_into(context, layout, triples(u), triples(whole), options);
    std::ranges::copy(std::as_bytes(std::span(expected)), whole.model().begin());
    EXPECT_EQ(whole.difference(), "") << trial;
    EXPECT_EQ(u.difference(), "");
  }
}

TEST_ON(all_ranks, Gathers, AScatterFillsOnlyOwnedCells) {
  const Context context = team.context();
  Dice dice(2);
  for (int trial = 0; trial < repeats(30); ++trial) {
    const Layout layout = dice.any_layout(context, dice.extents(), 2);
    const int axes = layout.axes();
    const Pattern pattern{3, next_series()};
    ScatterOptions options{dice.between(0, team.size() - 1), shuffled_axes(dice, axes)};
    std::vector<Triple> on_host = picked(pattern, {Extents::filled(axes, 0), layout.extents()},
                                         Extents::filled(axes, 1), options.order);
    options.staging_bytes = 3 * (1 + std::ssize(on_host) / dice.between(1, 6));
    if (team.rank() != options.root) on_host.clear();
    Field whole(context, std::ssize(on_host) * 3, Kind::own);
    std::ranges::copy(std::as_bytes(std::span(on_host)), whole.model().begin());
    whole.upload();

    Field u(context, layout.size() * 3, dice.one_of(all_kinds));
    u.poison();
    u.upload();
    scatter(context, layout, dice.coin() ? std::span(on_host) : triples(whole), triples(u),
            options);
    paint_owned(u.model(), layout, pattern);
    EXPECT_EQ(u.difference(), "") << trial;
  }
}

TEST_ON(all_ranks, Gathers, WrongArgumentsFailOnAllRanks) {
  const Context context = team.context();
  const Layout layout = Slabs(context, {5, 3}).across(0);
  Array<double> u(context, layout);
  const auto is_refused = [&](const std::string& words, const GatherOptions& options) {
    return raises(ErrorKind::invalid_argument, {"gather on rank 0", words}, [&] {
      gather(context, layout, u, team.rank() == 0 ? options : GatherOptions{});
    });
  };
  EXPECT_TRUE(is_refused("root = -1", {.root = -1}));
  EXPECT_TRUE(is_refused("region = [0, 6)", {.region = Box{{0, 0}, {6, 3}}}));
  EXPECT_TRUE(is_refused("must have 2 axes", {.region = Box{{0}, {5}}}));
  EXPECT_TRUE(is_refused("step = {1, 0}", {.step = {1, 0}}));
  EXPECT_TRUE(is_refused("order = {1, 1}", {.order = {1, 1}}));
  EXPECT_TRUE(is_refused("staging_bytes", {.staging_bytes = 7}));
  const std::vector<double> whole(14, 1);
  EXPECT_TRUE(raises(ErrorKind::invalid_argument, {"whole has 14 elements, but must have 15"},
                     [&] { scatter(context, layout, whole, u); }));
  if (team.size() > 1) {
    EXPECT_TRUE(raises(ErrorKind::mismatch, {"root"},
                       [&] { gather(context, layout, u, {.root = team.rank()}); }));
  }
  EXPECT_EQ(gather(context, layout, u, {.root = std::nullopt}), std::vector<double>(15));
}

}  // namespace
}  // namespace gridloom::testing
