// What one rank may change about a call without telling its peers: its strides, and where it
// buffers.
#include <algorithm>

#include <gridloom/front_end.hpp>

#include "support/dice.hpp"
#include "support/streams.hpp"

namespace gridloom::testing {
namespace {

using enum ErrorKind;

/// `layout` as it is, or with other padding and perhaps another halo.
Layout vary(const Layout& layout, Dice& mine, bool varies_halo) {
  if (mine.between(0, 2) == 0) return layout;
  LayoutOptions options{layout.order(), layout.halo(), layout.padding()};
  for (int a = 0; a < layout.axes(); ++a) {
    options.padding[a] = mine.between(0, 2);
    if (varies_halo) options.halo[a] = mine.between(0, 1);
  }
  return layout.with(options);
}

/// Poisoned memory to lend, which knows whether it has been written.
struct Scratch {
  Scratch(const Trial& trial, Kind kind, int fields = 1, int offset = 0)
      : field(trial.context(), fields * detail::scratch_bytes(trial.plan()), kind, offset) {
    field.poison();
    field.upload();
  }

  [[nodiscard]] bool is_untouched() const { return field.matches_model(); }

  /// Poisons it again, and says whether its guards had stayed intact.
  bool was_not_overrun() {
    transfer(configuration().memory, field.bytes().data(), field.model().data(),
             field.model().size());
    return is_untouched();
  }

  Field field;
};

void exercise_with(Trial& trial, const Scratch& scratch) {
  detail::lend(trial.plan(), scratch.field.bytes());
  trial.exercise(1);
}

struct Corner {
  explicit Corner(const Team& team, const Extents& extents = {13, 11, 7})
      : context(team.context()),
        from(Slabs(context, extents).across(0)),
        to(Slabs(context, extents).across(1)) {}

  Context context;
  Layout from;
  Layout to;
};

TEST_ON(all_ranks, OwnAffairs, RandomStridesAndScratch) {
  const Context context = team.context();
  Dice dice(71);
  Dice mine(72 + team.rank());
  for (int round = 0; round < repeats(12); ++round) {
    const Extents extents = dice.extents();
    const bool is_halo = round % 3 == 2;
    const Layout from = dice.layout(context, extents, 2);
    const Layout to = is_halo ? from : dice.layout(context, extents, 1);
    const Storage storage = dice.storage();
    const HaloOptions wrapped{.periodic = AxisList<bool>::filled(extents.size(), true)};
    const Trial planned = is_halo ? Trial::halo(context, from, wrapped, storage)
                                  : Trial::transpose(context, from, to, storage);
    for (int call = 0; call < 3; ++call) {
      const Layout input = vary(from, mine, !is_halo);
      Trial trial = planned.restrided(input, is_halo ? input : vary(to, mine, true), storage);
      Scratch scratch(trial, dice.one_of(all_kinds), storage.fields, storage.offset);
      if (mine.coin()) detail::lend(trial.plan(), scratch.field.bytes());
      trial.exercise();
      EXPECT_TRUE(scratch.was_not_overrun());
    }
  }
}

// Large contiguous blocks skip their packing, and their messages end where their runs do.
TEST_ON(at_least(3), OwnAffairs, PaddingBreaksAndJoinsContiguousMessages) {
  const Corner corner(team, {48, 120, 4 * team.size()});
  const Layout dense = Slabs(corner.context, corner.from.extents()).across(2);
  const Layout padded = dense.with({.padding = {1, 0, 0}});
  const Layout padded_to = corner.to.with({.padding = {2, 1, 0}});
  for (const bool plans_dense : {true, false}) {
    const Trial planned = Trial::transpose(corner.context, plans_dense ? dense : padded,
                                           plans_dense ? corner.to : padded_to);
    for (int step = 0; step < 3; ++step) {
      const bool pads = (team.rank() + step) % 2 == 0;
      planned.restrided(pads ? padded : dense, pads ? corner.to : padded_to, output_kinds[step])
          .exercise(1);
    }
  }
}

TEST_ON(at_least(3), OwnAffairs, ScratchTakesThePlaceOfTheWorkspace) {
  const Corner corner(team);
  const Trial lean =
      Trial::transpose(corner.context, corner.from, corner.to, {}, {.symmetric_only = true});
  Scratch scratch(lean, Kind::array, 1, 8);
  const Layout padded = corner.to.with({.padding = {team.rank(), 0, 0}});
  for (const Storage& storage : output_kinds) {
    Trial trial = lean.restrided(corner.from, padded, storage);
    exercise_with(trial, scratch);
    if (storage.in_place && !padded.box().empty()) {
      EXPECT_FALSE(scratch.is_untouched());
    }
    EXPECT_TRUE(scratch.was_not_overrun());
  }
  EXPECT_EQ(corner.context.workspace_bytes(), 0);
  EXPECT_LT(detail::scratch_bytes(lean.plan()), 8 * (corner.to.box().volume() + 64));
}

TEST_ON(at_least(3), OwnAffairs, ScratchIsLentForOneCallAndTakesNoEarlyWrite) {
  const Corner corner(team);
  Trial trial = Trial::transpose(corner.context, corner.from, corner.to, {.in_place = true});
  Scratch scratch(trial, Kind::array);
  for (int late = 0; late < 3; ++late) {
    if (team.rank() == late) sleep_for(0.01);
    EXPECT_TRUE(scratch.is_untouched());
    exercise_with(trial, scratch);
    EXPECT_TRUE(scratch.was_not_overrun());
  }
  trial.exercise();
  EXPECT_TRUE(scratch.is_untouched());
}

TEST_ON(at_least(3), OwnAffairs, RestridingDoesNotWaitForAHeldStream) {
  if (!on_device()) GTEST_SKIP() << needs_device;
  const Corner corner(team);
  Trial first = Trial::transpose(corner.context, corner.from, corner.to);
  const Transport transport = *corner.context.options().transport;
  if (!team.all(first.plan().info().network_peers == 0) &&
      (transport == Transport::mpi || transport == Transport::ucx)) {
    GTEST_SKIP() << "this transport's calls wait for the stream";
  }
  Transpose<double> plan(corner.context, corner.from, corner.to);
  const Layout padded = corner.to.with({.padding = {1, team.rank(), 0}});
  Field in(corner.context, 8 * corner.from.size(), Kind::own);
  std::array out{Field(corner.context, 8 * corner.to.size(), Kind::array),
                 Field(corner.context, 8 * padded.size(), Kind::array)};
  paint_owned(in.model(), corner.from, {});
  for (Field* field : {&in, &out[0], &out[1]}) field->upload();

  const OwnStream stream;
  gpu::Gate gate(stream);
  plan.run(in.doubles(), out[0].doubles(), stream);
  detail::restride(plan, corner.from, padded);
  plan.run(in.doubles(), out[1].doubles(), stream);
  gate.open();
  corner.context.synchronize(stream);
  paint_owned(out[0].model(), corner.to, {});
  paint_owned(out[1].model(), padded, {});
  for (const Field& field : out) EXPECT_TRUE(field.matches_model());
}

TEST_ON(at_least(3), OwnAffairs, WrongLayoutsLeaveThePlanAsItWas) {
  const Corner corner(team);
  Trial trial = Trial::transpose(corner.context, corner.from, corner.to);
  const Layout ghosted = corner.from.with({.halo = {1, 1, 1}});
  Halo<double> halo(corner.context, ghosted);
  Transpose<double> plan(corner.context, corner.from, corner.to);
  const auto refuses = [](const char* words, const std::function<void()>& call) {
    EXPECT_TRUE(raises(invalid_argument, {words, "rank"}, call));
  };
  refuses("from has box", [&] { detail::restride(plan, corner.to, corner.to); });
  refuses("2^50", [&] {
    detail::restride(plan, corner.from, corner.to.with({.padding = {1LL << 48, 0, 0}}));
  });
  refuses("layout has halo", [&] { detail::restride(halo, corner.from, corner.from); });
  refuses("only one layout", [&] {
    detail::restride(halo, ghosted, ghosted.with({.halo = {1, 1, 1}, .padding = {1, 0, 0}}));
  });
  refuses("to has order", [&] {
    static_cast<void>(trial.restrided(corner.from, corner.to.with({.order = {2, 1, 0}}), {}));
  });
  trial.exercise();
}

TEST_ON(at_least(3), OwnAffairs, ScratchThatCannotServeIsRefused) {
  const Corner corner(team);
  const auto refuses = [&](const char* words, const auto& choose) {
    Trial trial = Trial::transpose(corner.context, corner.from, corner.to, {.in_place = true},
                                   {.symmetric_only = true});
    const Scratch scratch(trial, Kind::array);
    detail::lend(trial.plan(), choose(trial, scratch.field.bytes()));
    EXPECT_TRUE(raises(invalid_argument, {"scratch span", words}, [&] { trial.run(); }));
    EXPECT_TRUE(scratch.is_untouched());
  };
  if (team.size() > 11) GTEST_SKIP() << "needs every rank to own cells";
  refuses("the call needs", [](const Trial&, Bytes whole) { return whole.subspan(1); });
  refuses("overlaps", [](const Trial& trial, Bytes whole) {
    return Bytes(trial.fields()[0].bytes().data(), whole.size());
  });
}

TEST_ON(all_ranks, OwnAffairs, APlanChoosesItsSyncModeAndItsFieldsPerRound) {
  const Corner corner(team);
  const std::int64_t bytes = 8 * std::max(corner.from.size(), corner.to.size());
  for (const Sync sync : {Sync::signal, Sync::barrier}) {
    detail::UntypedPlan plan(corner.context, corner.from, corner.to, 8, {.fields = 2},
                             {.tight = true, .sync = sync});
    EXPECT_EQ(plan.info().fields_per_round, 2);

    std::vector<Field> fields;
    std::vector<std::span<double>> spans;
    for (std::uint64_t f = 0; f < 3; ++f) {
      Field& field = fields.emplace_back(corner.context, bytes, Kind::array);
      paint_owned(field.model(), corner.from, {8, f});
      field.upload();
      spans.push_back(field.doubles());
    }
    plan.run_fields({spans.data(), 3}, {spans.data(), 3}, {});
    corner.context.synchronize();
    for (std::uint64_t f = 0; f < 3; ++f) {
      paint_owned(fields[f].model(), corner.to, {8, f});
      EXPECT_TRUE(fields[f].matches_model());
    }
  }
  if (team.size() == 1) return;
  EXPECT_TRUE(raises(mismatch, {"sync"}, [&] {
    detail::UntypedPlan(corner.context, corner.from, corner.to, 8, {},
                        {.sync = team.rank() == 0 ? Sync::signal : Sync::barrier});
  }));
}

}  // namespace
}  // namespace gridloom::testing
