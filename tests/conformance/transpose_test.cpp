// Transposes between every sort of layout, on every sort of memory.
#include <algorithm>
#include <vector>

#include "support/dice.hpp"
#include "support/team.hpp"
#include "support/trial.hpp"

namespace gridloom::testing {
namespace {

/// The order in which `axis` is fastest, and the others follow in a cycle.
Order starting_at(int axis, int axes = 3) {
  Order order;
  for (int a = 0; a < axes; ++a) order.push_back((axis + a) % axes);
  return order;
}

/// From each pencil to the next and back, with natural and with contiguous orders.
void exercise_cycle(const Context& context, const Pencils& pencils, const Storage& storage = {}) {
  const int axes = pencils.extents().size();
  for (const bool contiguous : {false, true}) {
    const auto along = [&](int axis) {
      return pencils.along(axis, {.order = starting_at(contiguous ? axis : 0, axes)});
    };
    for (int a = 1; a < axes; ++a) {
      Trial::transpose(context, along(a - 1), along(a), storage).exercise();
      Trial::transpose(context, along(a), along(a - 1), storage).exercise();
    }
  }
}

/// An X-pencil with ghosts and a permuted Y-pencil, both padded differently on each rank.
Trial awkward_transpose(const Context& context, const Storage& storage,
                        const TransposeOptions& options = {}) {
  const Pencils pencils(context, {13, 11, 7});
  const int rank = context.rank();
  return Trial::transpose(
      context, pencils.along(0, {.halo = {1, 2, 0}, .padding = {rank % 3, 0, 1}}),
      pencils.along(1, {.order = {1, 2, 0}, .halo = {0, 1, 1}, .padding = {1, rank % 2, 0}}),
      storage, options);
}

TEST_ON(all_ranks, Transposes, ArraysStartZeroedAndConvertToSpans) {
  const Context context = team.context();
  const Pencils pencils(context, {9, 8, 7});
  const Layout x = pencils.along(0);
  const Layout y = pencils.along(1, {.order = {1, 2, 0}});
  const auto numbered = [](const Layout& layout) {
    std::vector<double> values(layout.size());
    for_each_cell(layout.box(), [&](const Extents& g) {
      values[layout.index(g)] = static_cast<double>(1 + g[0] + 10 * g[1] + 100 * g[2]);
    });
    return values;
  };
  const auto contents = [](const Array<double>& array) {
    std::vector<double> values(array.size(), -1);
    array.copy_to(values);
    return values;
  };

  Array<double> u(context, x);
  Array<double> v(context, y);
  Array<double> w(context, y);
  EXPECT_EQ(contents(v), std::vector<double>(y.size(), 0));
  u.copy_from(numbered(x));
  Transpose<double> x_to_y(context, x, y);
  x_to_y.run(u, v);
  context.synchronize();
  EXPECT_EQ(contents(v), numbered(y));
  x_to_y.run({u, u}, {w, v});
  context.synchronize();
  EXPECT_EQ(contents(w), numbered(y));

  Array<double> back(context, x);
  Transpose<double> y_to_x = x_to_y.reversed();
  y_to_x.run(v, back);
  context.synchronize();
  EXPECT_EQ(contents(back), numbered(x));
}

TEST_ON(all_ranks, Transposes, TheReverseKeepsItsOptions) {
  const Context context = team.context();
  const Pencils pencils(context, {9, 8, 7});
  const Transpose<float> x_to_z(context, pencils.along(0), pencils.along(2),
                                {.symmetric_only = true});
  const PlanInfo reverse = x_to_z.reversed().info();
  EXPECT_EQ(reverse.workspace_bytes, 0);
  EXPECT_EQ(reverse.sent_bytes, pencils.along(2).size() * std::int64_t{sizeof(float)});
}

TEST_ON(all_ranks, Transposes, CycleOnTheChosenGrid) {
  const Context context = team.context();
  exercise_cycle(context, Pencils(context, {17, 13, 19}));
}

TEST_ON(6, Transposes, UnevenDivision) {
  const Context context = team.context();
  exercise_cycle(context, Pencils(context, {7, 11, 13}, {.ranks = {2, 3}}));
  exercise_cycle(context, Pencils(context, {7, 11, 13}, {.ranks = {3, 2}}));
}

TEST_ON(all_ranks, Transposes, ColumnMajorRanks) {
  const Context context = team.context();
  const Pencils rows(context, {7, 11, 13});
  const Pencils columns(context, {7, 11, 13},
                        {.ranks = rows.ranks(), .rank_order = RankOrder::column_major});
  Trial::transpose(context, columns.along(0), columns.along(1)).exercise();
  Trial::transpose(context, rows.along(2), columns.along(2)).exercise();
}

TEST_ON(all_ranks, Transposes, XToZDirectly) {
  const Context context = team.context();
  const Pencils pencils(context, {11, 7, 13});
  for (const Storage& storage : output_kinds) {
    Trial::transpose(context, pencils.along(0), pencils.along(2, {.order = {2, 0, 1}}), storage)
        .exercise();
  }
}

TEST_ON(all_ranks, Transposes, PencilsOfTwoToFiveAxes) {
  const Context context = team.context();
  for (const Extents& extents : {Extents{23, 17}, Extents{5, 7, 3, 6}, Extents{4, 3, 5, 2, 7}}) {
    const Pencils pencils(context, extents);
    const int axes = extents.size();
    for (int a = 1; a < axes; ++a) {
      Trial::transpose(context, pencils.along(a - 1),
                       pencils.along(a, {.order = starting_at(a, axes)}))
          .exercise();
    }
  }
}

TEST_ON(all_ranks, Transposes, OneAxis) {
  const Context context = team.context();
  const Layout even = Slabs(context, {101}).across(0, {.halo = {2}});
  const Layout gathered(context, {101}, {{0}, {team.rank() == team.size() - 1 ? 101 : 0}});
  Trial::transpose(context, even, gathered).exercise();
  Trial::transpose(context, gathered, even, {.in_place = true}).exercise();
}

TEST_ON(all_ranks, Transposes, SlabsToSlabsAndToPencils) {
  const Context context = team.context();
  const Slabs slabs(context, {13, 5, 17});
  const Pencils pencils(context, slabs.extents());
  Trial::transpose(context, slabs.across(2), slabs.across(0, {.order = {2, 1, 0}})).exercise();
  Trial::transpose(context, slabs.across(1), pencils.along(1)).exercise();
}

TEST_ON(all_ranks, Transposes, EveryOrder) {
  const Context context = team.context();
  const Pencils pencils(context, {7, 11, 5});
  Order order{0, 1, 2};
  do {
    const Layout y = pencils.along(1, {.order = order});
    Trial::transpose(context, pencils.along(0, {.order = {2, 0, 1}}), y).exercise(1);
    Trial::transpose(context, y, y.with({.halo = {1, 0, 1}}), {.in_place = true}).exercise(1);
  } while (std::next_permutation(order.begin(), order.end()));
}

TEST_ON(4, Transposes, EmptyPencils) {
  const Context context = team.context();
  const Pencils pencils(context, {8, 8, 1}, {.ranks = {2, 2}});
  const Layout z = pencils.along(2, {.halo = {1, 1, 0}});
  const Layout y = pencils.along(1);
  EXPECT_EQ(y.size() == 0, team.rank() % 2 == 1);
  for (const Storage& storage : output_kinds) {
    Trial::halo(context, z, {}, storage).exercise();
    Trial::transpose(context, z, y, storage).exercise();
    Trial::transpose(context, y, pencils.along(0), storage).exercise();
  }
  Trial::transpose(context, y, pencils.along(0), {}, {.symmetric_only = true}).exercise();
}

TEST_ON(all_ranks, Transposes, OnePlanOnEveryKindOfMemory) {
  const Trial first = awkward_transpose(team.context(), {});
  for (const Kind out : all_kinds) {
    for (const Kind in : all_kinds) first.with({.in = in, .out = out}).exercise();
    first.with({.out = out, .in_place = true}).exercise();
  }
}

TEST_ON(all_ranks, Transposes, EveryElementSizeAndAlignment) {
  const Context context = team.context();
  for (const int bytes : element_sizes) {
    const Trial first = awkward_transpose(context, {.element_bytes = bytes});
    for (const int offset : {0, 1, bytes}) {
      first.with({.out = Kind::by_rank, .element_bytes = bytes, .offset = offset}).exercise(1);
    }
  }
}

TEST_ON(all_ranks, Transposes, SeveralFields) {
  const Context context = team.context();
  for (const int planned : {1, 3}) {
    const Trial first = awkward_transpose(context, {}, {.fields = planned});
    EXPECT_GE(first.plan().info().fields_per_round, planned);
    for (Storage storage : output_kinds) {
      storage.fields = 3;
      first.with(storage).exercise();
    }
  }
}

TEST_ON(all_ranks, Transposes, MoreFieldsThanOneRoundHolds) {
  Trial trial = awkward_transpose(team.context(), {.out = Kind::by_rank, .fields = 19});
  trial.exercise();
  trial.with({.out = Kind::own, .in_place = true, .fields = 17}).exercise(1);
}

TEST_ON(all_ranks, Transposes, ShortLastChunk) {
  const Context context = team.context({.ranks_per_node = 1, .chunk_bytes = 64});
  for (const int bytes : {3, 8, 24}) {
    awkward_transpose(context, {.element_bytes = bytes}).exercise();
  }
}

TEST_ON(all_ranks, Transposes, RandomBoxes) {
  const Context context = team.context();
  for (int seed = 0; seed < repeats(100); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Dice dice(seed);
    const Extents extents = dice.extents();
    const Layout from = dice.layout(context, extents, 1);
    const Layout to = dice.layout(context, extents, 1);
    Trial::transpose(context, from, to, dice.storage()).exercise();
  }
}

// Large enough for many tiles in a kernel, and many chunks on the network.

TEST_ON(all_ranks, Large, TransposeOfEvenSize) {
  const Context context = team.context();
  const Pencils pencils(context, {128, 128, 128});
  Trial::transpose(context, pencils.along(0), pencils.along(1)).exercise(1);
  Trial::transpose(context, pencils.along(1), pencils.along(2, {.order = {2, 0, 1}})).exercise(1);
}

TEST_ON(all_ranks, Large, TransposeOfOddSize) {
  const Context context = team.context();
  const Pencils pencils(context, {101, 97, 103});
  const Layout x = pencils.along(0, {.halo = {1, 1, 1}});
  const Layout z = pencils.along(2, {.order = {2, 0, 1}});
  Trial::transpose(context, x, z, {.in_place = true}).exercise(1);
  Trial::transpose(context, z, x, {.out = Kind::own, .element_bytes = 16}).exercise(1);
  Trial::transpose(context, x, pencils.along(1), {.element_bytes = 4}).exercise(1);
}

TEST_ON(all_ranks, Large, TransposeOfNarrowElements) {
  const Context context = team.context();
  const Pencils pencils(context, {199, 160, 67});
  for (const int bytes : {1, 2}) {
    Trial::transpose(context, pencils.along(0), pencils.along(1, {.order = {1, 2, 0}}),
                     {.element_bytes = bytes})
        .exercise(1);
  }
}

// Too large for a model of each field, so these go one plane of the slowest axis at a time.

}  // namespace
}  // namespace gridloom::testing
