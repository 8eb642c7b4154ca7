// Constructors and settings that are wrong, or that differ between ranks.
#include <cstdlib>
#include <limits>

#include "support/team.hpp"
#include "support/trial.hpp"
#include "support/variable.hpp"

namespace gridloom::testing {
namespace {

using enum ErrorKind;

/// `odd` on rank 2, and `usual` on the others.
template <class T>
T on_rank_2(const Team& team, const T& odd, const T& usual) {
  return team.rank() == 2 ? odd : usual;
}

/// A failed constructor leaves its context as it was.
void expect_usable(const Context& context) {
  const Slabs slabs(context, {7, 5});
  Trial::transpose(context, slabs.across(0), slabs.across(1)).exercise(1);
}

TEST_ON(4, Arguments, LayoutOptionsAreRefusedLocally) {
  const Context context = team.context();
  const Pencils pencils(context, {8, 8, 8});
  const Slabs slabs(context, {8, 8, 8});
  if (team.rank() != 2) return;
  const auto refused = [&](const char* name, const char* value, const LayoutOptions& options) {
    for (const auto& make : std::initializer_list<std::function<Layout()>>{
             [&] { return pencils.along(0, options); }, [&] { return slabs.across(0, options); },
             [&] { return pencils.along(0).with(options); }}) {
      EXPECT_TRUE(raises(invalid_argument, {name, value, "rank 2"}, make));
    }
  };
  refused("halo", "-1", {.halo = {0, -1, 0}});
  refused("halo", "", {.halo = {1, 1}});
  refused("padding", "9223372036854775807",
          {.padding = {std::numeric_limits<std::int64_t>::max(), 0, 0}});
  refused("padding", "1073741824", {.padding = {1 << 30, 1 << 30, 1 << 30}});
  refused("order", "", {.order = {0, 1, 1}});
  refused("order", "3", {.order = {0, 1, 3}});
  EXPECT_TRUE(raises(invalid_argument, {"axis", "3"}, [&] { return pencils.along(3); }));
  EXPECT_TRUE(raises(invalid_argument, {"axis", "-1"}, [&] { return slabs.across(-1); }));
}

TEST_ON(4, Arguments, OneRanksBadGridFailsEveryRank) {
  const Context context = team.context();
  for (const Extents& bad :
       {Extents{8, 0, 8}, Extents{8, -1, 8}, Extents{}, Extents{1 << 22, 1 << 22, 1 << 22}}) {
    const auto extents = on_rank_2<Extents>(team, bad, {8, 8, 8});
    EXPECT_TRUE(
        raises(invalid_argument, {"extents", "rank 2"}, [&] { Pencils(context, extents); }));
    EXPECT_TRUE(raises(invalid_argument, {"extents", "rank 2"}, [&] { Slabs(context, extents); }));
  }
  for (const AxisList<int>& bad :
       std::initializer_list<AxisList<int>>{{3, 2}, {4}, {2, 2, 1}, {-2, -2}}) {
    EXPECT_TRUE(raises(invalid_argument, {"ranks", "rank 2"}, [&] {
      Pencils(context, {8, 8, 8}, {.ranks = on_rank_2<AxisList<int>>(team, bad, {2, 2})});
    }));
  }
  expect_usable(context);
}

TEST_ON(4, Arguments, BoxesMustTileTheArray) {
  const Context context = team.context();
  const Box even{{2 * team.rank()}, {2 * team.rank() + 2}};
  const auto with_box = [&](const Box& odd) {
    return [&, odd] { Layout(context, {8}, on_rank_2(team, odd, even)); };
  };
  EXPECT_TRUE(raises(invalid_argument, {"box", "rank 2"}, with_box({{3}, {6}})));
  EXPECT_TRUE(raises(invalid_argument, {"box", "rank 2"}, with_box({{3}, {5}})));
  EXPECT_TRUE(raises(invalid_argument, {"box", "rank 2"}, with_box({{4}, {9}})));
  EXPECT_TRUE(raises(invalid_argument, {"box", "rank 2"}, with_box({{4, 0}, {6, 1}})));
  EXPECT_TRUE(raises(invalid_argument, {"box"}, with_box({{4}, {5}})));
  EXPECT_TRUE(raises(invalid_argument, {"halo", "rank 2"},
                     [&] { Layout(context, {8}, even, {.halo = {on_rank_2(team, -1, 1)}}); }));
  expect_usable(context);
}

TEST_ON(4, Arguments, OneRanksBadArrayFailsEveryRank) {
  const Context context = team.context();
  const auto with_count = [&](std::int64_t odd) {
    return [&, odd] { Array<double>(context, on_rank_2<std::int64_t>(team, odd, 8)); };
  };
  EXPECT_TRUE(raises(invalid_argument, {"count", "-1", "rank 2"}, with_count(-1)));
  EXPECT_TRUE(
      raises({invalid_argument, out_of_memory}, {"rank 2"}, with_count(std::int64_t{1} << 62)));
  EXPECT_TRUE(raises(out_of_memory, {}, with_count(std::int64_t{1} << 50)));
  expect_usable(context);
}

TEST_ON(4, Arguments, OneRanksBadPlanFailsEveryRank) {
  const Context context = team.context();
  const Layout x = Pencils(context, {8, 8, 8}).along(0, {.halo = {1, 1, 1}});
  const auto halo_with = [&](const HaloOptions& odd) {
    return [&, odd] { Halo<double>(context, x, on_rank_2(team, odd, {})); };
  };
  EXPECT_TRUE(raises(invalid_argument, {"periodic", "rank 2"}, halo_with({.periodic = {true}})));
  EXPECT_TRUE(raises(invalid_argument, {"axes", "rank 2"}, halo_with({.axes = {3}})));
  EXPECT_TRUE(raises(invalid_argument, {"axes", "rank 2"}, halo_with({.axes = {1, 1}})));
  EXPECT_TRUE(raises(invalid_argument, {"sides", "rank 2"}, halo_with({.sides = {Side::low}})));
  EXPECT_TRUE(raises(invalid_argument, {"fields", "rank 2"}, halo_with({.fields = 0})));

  const Layout other = Pencils(context, {8, 8, 9}).along(1);
  EXPECT_TRUE(raises(invalid_argument, {"extents", "rank 2"},
                     [&] { Transpose<double>(context, x, on_rank_2(team, other, x)); }));
  const Workspace foreign(team.context());
  EXPECT_TRUE(raises(invalid_argument, {"workspace"},
                     [&] { Transpose<double>(context, x, x, {.workspace = foreign}); }));
  expect_usable(context);
}

TEST_ON(4, Arguments, RanksMustAgreeOnTheGrid) {
  const Context context = team.context();
  EXPECT_TRUE(raises(mismatch, {"extents", "rank 2"}, [&] {
    Pencils(context, {8, on_rank_2(team, 9, 8), 8});
  }));
  EXPECT_TRUE(raises(mismatch, {"ranks", "rank 2"}, [&] {
    Pencils(context, {8, 8, 8}, {.ranks = on_rank_2<AxisList<int>>(team, {4, 1}, {2, 2})});
  }));
  EXPECT_TRUE(raises(mismatch, {"rank 2"}, [&] {
    team.rank() == 2 ? void(Slabs(context, {8, 8})) : void(Pencils(context, {8, 8}));
  }));
  expect_usable(context);
}

TEST_ON(4, Arguments, RanksMustAgreeOnThePlan) {
  const Context context = team.context();
  const Pencils pencils(context, {8, 8, 8});
  const Layout x = pencils.along(0, {.halo = {1, 1, 1}});
  const Layout y = pencils.along(1);
  const auto transpose_to = [&](const Layout& odd, const TransposeOptions& options = {}) {
    return [&, odd, options] {
      Transpose<double>(context, x, on_rank_2(team, odd, y), on_rank_2(team, options, {}));
    };
  };
  const auto halo_with = [&](const HaloOptions& odd) {
    return [&, odd] { Halo<double>(context, x, on_rank_2(team, odd, {})); };
  };
  const auto disagree = [](const char* name, const std::function<void()>& make) {
    EXPECT_TRUE(raises(mismatch, {name, "rank 2"}, make)) << name;
  };
  disagree("order", transpose_to(y.with({.order = {2, 1, 0}})));
  disagree("halo", transpose_to(y.with({.halo = {0, 1, 0}})));
  disagree("to", transpose_to(pencils.along(2)));
  disagree("symmetric_only", transpose_to(y, {.symmetric_only = true}));
  disagree("fields", transpose_to(y, {.fields = 2}));
  disagree("element",
           [&] { Trial::transpose(context, x, y, {.element_bytes = on_rank_2(team, 4, 8)}); });
  disagree("periodic", halo_with({.periodic = {false, true, false}}));
  disagree("axes", halo_with({.axes = {1}}));
  disagree("sides", halo_with({.sides = {Side::both, Side::low, Side::both}}));
  disagree("faces_only", halo_with({.faces_only = true}));
  expect_usable(context);
}

TEST_ON(at_least(1), Arguments, NullCommunicator) {
  EXPECT_TRUE(raises(invalid_argument, {"comm"}, [] { return Context(MPI_COMM_NULL); }));
  expect_usable(team.context());
}

TEST_ON(at_least(3), Arguments, AConstructorThatARankSkipsTimesOut) {
  const Context context = team.context({.timeout = 1.5});
  if (team.rank() != 2) {
    EXPECT_TRUE(raises(timeout, {"GRIDLOOM_TIMEOUT"}, [&] { Pencils(context, {8, 8, 8}); }));
  }
  team.barrier();
}

TEST_ON(at_least(3), Settings, OneRanksUnknownValueListsTheValidOnes) {
  const auto refused = [&](const char* name, const char* value, const char* valid) {
    std::optional<Variable> variable;
    if (team.rank() == 2) variable.emplace(name, value);
    EXPECT_TRUE(raises(invalid_argument, {name, value, valid, "rank 2"},  //
                       [&] { return team.context(); }));
  };
  refused("GRIDLOOM_SYNC", "fence", "signal, barrier");
  refused("GRIDLOOM_TRANSPORT", "pigeon", "auto, mpi, ucx, nvshmem, nccl");
  refused("GRIDLOOM_RANKS_PER_NODE", "-2", "count");
  refused("GRIDLOOM_TIMEOUT", "soon", "seconds");
  refused("GRIDLOOM_THREADS", "2x", "1 to");
  refused("GRIDLOOM_CHUNK_BYTES", "-64", "bytes");
}

TEST_ON(all_ranks, Settings, CaseAndSpacesDoNotMatter) {
  const Variable sync("GRIDLOOM_SYNC", team.rank() == 0 ? "  BarRier\t" : "barrier");
  const Variable transport("GRIDLOOM_TRANSPORT", "MPI ");
  const Variable limit("GRIDLOOM_TIMEOUT", " 42.5 ");
  const Context context = team.context();
  EXPECT_TRUE(context.options().sync == Sync::barrier);
  EXPECT_TRUE(context.options().transport == Transport::mpi);
  EXPECT_TRUE(context.options().timeout == 42.5);
}

TEST_ON(all_ranks, Settings, AnOptionBeatsItsVariable) {
  const Variable sync("GRIDLOOM_SYNC", "barrier");
  const Variable limit("GRIDLOOM_TIMEOUT", "7");
  const Context context = team.context({.sync = Sync::signal, .timeout = 0});
  EXPECT_TRUE(context.options().sync == Sync::signal);
  EXPECT_TRUE(context.options().timeout == 0);
  expect_usable(context);
}

TEST_ON(at_least(3), Settings, RanksMustAgreeExceptOnTimeoutAndThreads) {
  EXPECT_TRUE(raises(mismatch, {"sync", "rank 2"}, [&] {
    return team.context({.sync = on_rank_2(team, Sync::barrier, Sync::signal)});
  }));
  EXPECT_TRUE(raises(mismatch, {"ranks_per_node", "rank 2"},
                     [&] { return team.context({.ranks_per_node = on_rank_2(team, 1, 2)}); }));
  expect_usable(team.context({.timeout = 60 + team.rank(), .threads = 1 + team.rank()}));
}

}  // namespace
}  // namespace gridloom::testing
