// Halo exchanges with every option.
#include "support/dice.hpp"
#include "support/team.hpp"
#include "support/trial.hpp"

namespace gridloom::testing {
namespace {

constexpr AxisList<bool> periodic{true, true, true};

/// A permuted pencil with unequal widths, padded differently on each rank.
Layout awkward_pencil(const Context& context) {
  return Pencils(context, {7, 11, 13})
      .along(0, {.order = {1, 2, 0}, .halo = {1, 2, 1}, .padding = {0, context.rank() % 3, 1}});
}

TEST_ON(all_ranks, Halos, EveryMixOfWallsAndPeriods) {
  const Context context = team.context();
  const Layout layout = awkward_pencil(context);
  Trial::halo(context, layout).exercise();
  for (int mix = 1; mix < 8; ++mix) {
    Trial::halo(context, layout, {.periodic = {(mix & 1) != 0, (mix & 2) != 0, (mix & 4) != 0}})
        .exercise();
  }
}

TEST_ON(all_ranks, Halos, FacesAxesAndSides) {
  const Context context = team.context();
  const Layout layout = awkward_pencil(context);
  for (HaloOptions options : std::initializer_list<HaloOptions>{
           {.faces_only = true},
           {.axes = {1}},
           {.axes = {2, 0}},
           {.axes = {1, 2}, .faces_only = true},
           {.sides = {Side::low, Side::high, Side::both}},
           {.sides = {Side::high, Side::low, Side::low}, .faces_only = true},
           {.axes = {2}, .span_ghosts = true},
           {.axes = {0, 1}, .sides = {Side::both, Side::low, Side::both}, .span_ghosts = true},
       }) {
    options.periodic = {true, false, true};
    Trial::halo(context, layout, options).exercise();
  }
}

TEST_ON(all_ranks, Halos, SpanningOneAxisAfterAnotherFillsCorners) {
  const Context context = team.context();
  const Layout layout = awkward_pencil(context);
  Field field(context, layout.size() * 8, Kind::array);
  field.poison();
  paint_owned(field.model(), layout, {});
  field.upload();
  for (const int axis : {1, 0, 2}) {
    Halo<double> along(context, layout,
                       {.periodic = periodic, .axes = {axis}, .span_ghosts = true});
    along.run(field.doubles());
    context.synchronize();
  }
  paint_filled_ghosts(field.model(), layout, {.periodic = periodic}, {});
  EXPECT_TRUE(field.matches_model());
}

TEST_ON(all_ranks, Halos, NoGhosts) {
  const Context context = team.context();
  Trial::halo(context, Pencils(context, {5, 6, 7}).along(1), {.periodic = periodic}).exercise();
}

TEST_ON(4, Halos, WiderThanANeighbour) {
  const Context context = team.context();
  const Layout x = Pencils(context, {8, 10, 8}, {.ranks = {4, 1}}).along(0, {.halo = {0, 3, 0}});
  Trial::halo(context, x).exercise();
  Trial::halo(context, x, {.periodic = periodic}).exercise();
}

TEST_ON(all_ranks, Halos, WiderThanTheArray) {
  const Context context = team.context();
  const Layout layout = Slabs(context, {3, 5}).across(1, {.halo = {4, 11}});
  for (const Storage& storage : output_kinds) {
    Trial::halo(context, layout, {.periodic = {true, true}}, storage).exercise();
  }
}

void exercise_own_neighbour(const Team& team, const AxisList<int>& ranks) {
  const Context context = team.context();
  const Layout x = Pencils(context, {6, 6, 6}, {.ranks = ranks}).along(0, {.halo = {2, 2, 2}});
  for (const Kind kind : {Kind::array, Kind::own}) {
    Trial::halo(context, x, {.periodic = periodic}, {.out = kind}).exercise();
  }
}

TEST_ON(1, Halos, MyNeighbourIsMe) { exercise_own_neighbour(team, {1, 1}); }

TEST_ON(2, Halos, BothNeighboursAreOneRank) {
  exercise_own_neighbour(team, {1, 2});
  exercise_own_neighbour(team, {2, 1});
}

TEST_ON(9, Halos, LowGhostsComeFromTheLowerNeighbour) {
  const Context context = team.context();
  const Layout x = Pencils(context, {8, 12, 12}, {.ranks = {3, 3}}).along(0, {.halo = {1, 1, 1}});
  Trial::halo(context, x, {.periodic = periodic}).exercise();
}

TEST_ON(all_ranks, Halos, EveryElementSizeAndKindOfMemory) {
  const Context context = team.context();
  const Layout layout = awkward_pencil(context);
  for (const int bytes : element_sizes) {
    const Trial first =
        Trial::halo(context, layout, {.periodic = periodic}, {.element_bytes = bytes});
    for (const Kind kind : all_kinds) {
      const int offset = kind == Kind::by_rank ? 1 : bytes;
      first.with({.out = kind, .element_bytes = bytes, .offset = offset}).exercise(1);
    }
  }
}

TEST_ON(all_ranks, Halos, SeveralFields) {
  const Context context = team.context();
  Trial first = Trial::halo(context, awkward_pencil(context), {.periodic = periodic, .fields = 3},
                            {.fields = 3});
  EXPECT_GE(first.plan().info().fields_per_round, 3);
  first.exercise();
  first.with({.out = Kind::own, .fields = 3}).exercise();
  first.with({.out = Kind::by_rank, .fields = 19}).exercise();
}

TEST_ON(all_ranks, Halos, RandomBoxesAndOptions) {
  const Context context = team.context();
  for (int seed = 0; seed < repeats(100); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Dice dice(seed);
    const Extents extents = dice.extents();
    const Layout layout = dice.layout(context, extents, extents.size() > 3 ? 1 : 3);
    const HaloOptions options = dice.halo_options(extents.size());
    Trial::halo(context, layout, options, dice.storage()).exercise();
  }
}

TEST_ON(all_ranks, Large, Halo) {
  const Context context = team.context();
  const Layout x = Pencils(context, {131, 101, 97}).along(0, {.halo = {2, 3, 2}});
  Trial::halo(context, x, {.periodic = periodic}, {.out = Kind::by_rank}).exercise();
}

}  // namespace
}  // namespace gridloom::testing
