// Calls that overlap or follow each other closely, and the workspace that they share.
#include <algorithm>
#include <vector>

#include "support/team.hpp"
#include "support/trial.hpp"

namespace gridloom::testing {
namespace {

/// Adds two transposes with different peers, and a halo exchange.
void add_plans(std::vector<Trial>& trials, const Context& context, const Storage& storage,
               bool own_workspaces = false) {
  const auto workspace = [&] {
    return own_workspaces ? std::optional(Workspace(context)) : std::nullopt;
  };
  const Pencils pencils(context, {13, 11, 17});
  const Layout x = pencils.along(0, {.halo = {1, 1, 1}});
  const Layout y = pencils.along(1, {.order = {1, 2, 0}});
  trials.push_back(Trial::transpose(context, x, y, storage, {.workspace = workspace()}));
  trials.push_back(
      Trial::transpose(context, y, pencils.along(2), storage, {.workspace = workspace()}));
  trials.push_back(
      Trial::halo(context, x, {.periodic = {true, true, true}, .workspace = workspace()}, storage));
}

/// Starts all the plans, and finishes them in an order that depends on the rank and the round.
void overlap(const Team& team, std::vector<Trial>& trials) {
  for (int round = 0; round < 3; ++round) {
    std::vector<Plan*> plans;
    for (Trial& trial : trials) trial.prepare();
    for (Trial& trial : trials) {
      trial.start();
      plans.push_back(&trial.plan());
    }
    const int turn = team.rank() + round;
    std::rotate(plans.begin(), plans.begin() + turn % std::ssize(plans), plans.end());
    if (turn % 2 == 1) std::reverse(plans.begin(), plans.end());
    for (Plan* plan : plans) plan->finish();
    for (Trial& trial : trials) {
      trial.wait();
      trial.check();
    }
  }
}

TEST_ON(all_ranks, Overlap, FinishInAnyOrder) {
  const Context context = team.context();
  for (const Storage& storage : output_kinds) {
    std::vector<Trial> trials;
    add_plans(trials, context, storage);
    overlap(team, trials);
  }
}

TEST_ON(all_ranks, Overlap, OnlySomeRanksNeedTheWorkspace) {
  std::vector<Trial> trials;
  add_plans(trials, team.context(), {.out = Kind::by_rank, .fields = 2});
  overlap(team, trials);
}

TEST_ON(all_ranks, Overlap, WorkspacesOfTheirOwn) {
  const Context context = team.context();
  std::vector<Trial> trials;
  add_plans(trials, context, {.out = Kind::own, .in_place = true}, true);
  overlap(team, trials);
  EXPECT_EQ(context.workspace_bytes(), 0);
}

TEST_ON(all_ranks, Overlap, TwoContexts) {
  std::vector<Trial> trials;
  add_plans(trials, team.context(), {.in_place = true});
  add_plans(trials, team.context(), {.out = Kind::own});
  overlap(team, trials);
}

TEST_ON(all_ranks, Overlap, RunBetweenStartAndFinish) {
  const Context context = team.context();
  std::vector<Trial> trials;
  add_plans(trials, context, {.out = Kind::own});
  Trial& outer = trials.back();
  outer.prepare();
  outer.start();
  context.progress();
  trials.front().exercise();
  outer.plan().finish();
  outer.wait();
  outer.check();
}

TEST_ON(4, Races, RowsAndColumnsKeepTheirSignalsApart) {
  const Context context = team.context();
  const Pencils pencils(context, {8, 8, 8}, {.ranks = {2, 2}});
  Trial x_to_y = Trial::transpose(context, pencils.along(0), pencils.along(1));
  Trial y_to_z = Trial::transpose(context, pencils.along(1), pencils.along(2));
  for (int round = 0; round < repeats(1000); ++round) {
    x_to_y.prepare();
    y_to_z.prepare();
    if (team.rank() == 1 && round % 4 == 0) sleep_for(500e-6);
    x_to_y.run();
    y_to_z.run();
    context.synchronize();
    x_to_y.check();
    y_to_z.check();
  }
}

TEST_ON(4, Races, NoSignalIsLostWhileARankIsStillPlanning) {
  const Context context = team.context();
  const Slabs slabs(context, {8, 8});
  Field in(context, slabs.across(0).size() * 8, Kind::array);
  Field out(context, slabs.across(1).size() * 8, Kind::array);
  int wrong_rounds = 0;
  for (int round = 0; round < repeats(1000); ++round) {
    const Pattern pattern{.seed = static_cast<std::uint64_t>(round)};
    paint_owned(in.model(), slabs.across(0), pattern);
    in.upload();
    out.upload();
    paint_owned(out.model(), slabs.across(1), pattern);

    if (team.rank() == round % 8) sleep_for(300e-6);
    Transpose<double> plan(context, slabs.across(0), slabs.across(1));
    plan.run(in.doubles(), out.doubles());
    context.synchronize();
    wrong_rounds += out.matches_model() ? 0 : 1;
  }
  EXPECT_EQ(wrong_rounds, 0);
}

TEST_ON(at_least(3), Races, TheNextCallSparesASlowReader) {
  const Context context = team.context();
  const Slabs slabs(context, {7, 11, 5});
  const Trial first = Trial::transpose(context, slabs.across(0), slabs.across(1));
  std::array trials{first.with(output_kinds[0]), first.with(output_kinds[1]),
                    first.with(output_kinds[2])};
  const int rounds = repeats(1000);
  for (int round = 0; round < rounds; ++round) {
    Trial& trial = trials[round * 3 / rounds];
    trial.prepare();
    trial.run();
    trial.wait();
    if (team.rank() == 1 && round % 4 == 0) sleep_for(500e-6);
    trial.check();
  }
}

TEST_ON(at_least(3), Races, EveryRankWaitsForALateOne) {
  std::vector<Trial> trials;
  add_plans(trials, team.context(), {});
  for (int late = 0; late < team.size(); ++late) {
    for (Trial& trial : trials) {
      if (team.rank() == late) sleep_for(0.01);
      trial.exercise(1);
    }
  }
}

TEST_ON(4, Workspaces, OnePencilHoweverManyPlans) {
  const Context context = team.context();
  const Pencils pencils(context, {192, 192, 192}, {.ranks = {2, 2}});
  const std::int64_t pencil_bytes = pencils.along(0).size() * 8;
  EXPECT_EQ(context.workspace_bytes(), 0);

  std::vector<Plan> plans;
  for (int from = 0; from < 3; ++from) {
    for (int to = 0; to < 3; ++to) {
      plans.push_back(Transpose<double>(context, pencils.along(from), pencils.along(to)));
    }
    plans.push_back(Halo<double>(context, pencils.along(from, {.halo = {1, 1, 1}})));
  }
  EXPECT_GE(context.workspace_bytes(), pencil_bytes);
  EXPECT_LE(context.workspace_bytes(), pencil_bytes + pencil_bytes / 5);
}

TEST_ON(all_ranks, Workspaces, SymmetricOnlyNeedsNone) {
  const Context context = team.context();
  const Pencils pencils(context, {13, 11, 17});
  const Layout x = pencils.along(0, {.halo = {1, 1, 1}});
  Trial transpose = Trial::transpose(context, x, pencils.along(2), {.in = Kind::own, .fields = 2},
                                     {.symmetric_only = true});
  transpose.exercise();
  Trial::halo(context, x, {.periodic = {true, true, true}, .symmetric_only = true}).exercise();
  EXPECT_EQ(transpose.plan().info().workspace_bytes, 0);
  EXPECT_EQ(context.workspace_bytes(), 0);
}

TEST_ON(all_ranks, Workspaces, GrowingOneKeepsEarlierPlansWorking) {
  const Context context = team.context();
  const Workspace workspace(context);
  EXPECT_EQ(workspace.bytes(), 0);
  const auto in_place = [&](const Extents& extents) {
    const Slabs slabs(context, extents);
    return Trial::transpose(context, slabs.across(0), slabs.across(1), {.in_place = true},
                            {.workspace = workspace});
  };
  Trial small = in_place({13, 17});
  small.exercise();
  const std::int64_t before = workspace.bytes();
  const Slabs large(context, {1024, 512 * std::int64_t{team.size()}});
  const Transpose<double> grower(context, large.across(0), large.across(1),
                                 {.workspace = workspace});
  EXPECT_GT(workspace.bytes(), before);
  small.exercise();
  EXPECT_EQ(context.workspace_bytes(), 0);
}

TEST_ON(4, Routes, PeersOnOtherNodesUseTheNetwork) {
  for (const int per_node : {1, 2, 4}) {
    const Context context = team.context({.ranks_per_node = per_node});
    const Slabs slabs(context, {8, 8});
    Trial trial = Trial::transpose(context, slabs.across(0), slabs.across(1));
    const PlanInfo info = trial.plan().info();
    EXPECT_GE(info.network_peers, 4 - per_node);
    EXPECT_EQ(info.direct_peers + info.network_peers, 3);
    EXPECT_EQ(info.sent_bytes, 16 * 8);
    trial.exercise();
  }
}

TEST_ON(at_least(3), Routes, StagingDoesNotGrowWithTheArray) {
  const Context context = team.context({.ranks_per_node = 1, .chunk_bytes = 16 << 10});
  const auto staging_for = [&](std::int64_t side) {
    const Slabs slabs(context, {side, side, side});
    return Transpose<double>(context, slabs.across(0), slabs.across(1), {.symmetric_only = true})
        .info()
        .staging_bytes;
  };
  const std::int64_t before = staging_for(128);
  EXPECT_GT(before, 0);
  // Eight times the cells. A slot fits whole rows, so its size varies a little with the shape.
  EXPECT_LT(staging_for(256), before * 3 / 2);
}

}  // namespace
}  // namespace gridloom::testing
