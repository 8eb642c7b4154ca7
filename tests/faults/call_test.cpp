// Calls that one rank refuses, abandons or never makes. Every rank exchanges with every other here,
// so all of them must hear of it.
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <vector>

#include "device/runtime.hpp"
#include "faults/culprit.hpp"
#include "support/team.hpp"
#include "support/trial.hpp"

namespace gridloom::testing {
namespace {

using enum ErrorKind;
using Doubles = std::span<double>;

struct Unrelated : std::exception {};

/// Two arrays and a transpose between them, whose output is larger than its input.
struct Refusal {
  Refusal(const Team& ranks, const Context& shared, const TransposeOptions& options = {})
      : team(ranks),
        context(shared),
        from(Slabs(context, {9, 12, 5}).across(0)),
        to(Slabs(context, {9, 12, 5}).across(1, {.halo = {1, 1, 1}})),
        in(context, from.size() * 8, Kind::array),
        out(context, to.size() * 8, Kind::array),
        plan(context, from, to, options) {
    in.poison();
    out.poison();
    paint_owned(in.model(), from, {});
    in.upload();
    out.upload();
  }

  void run_properly() {
    plan.run(in.doubles(), out.doubles());
    context.synchronize();
  }

  /// The culprit makes `bad_call` while the others make a proper one. All get an error, the
  /// culprit's memory stays as it was, and the plan never runs again.
  void expect(const char* word, const std::function<void()>& bad_call) {
    if (team.rank() == culprit) {
      EXPECT_TRUE(raises(invalid_argument, {word, culprit_name}, bad_call));
    } else {
      EXPECT_TRUE(raises(peer_failed, {culprit_name}, [&] { run_properly(); }));
    }
    EXPECT_TRUE(error_of([&] { plan.run(in.doubles(), out.doubles()); }));
    EXPECT_TRUE(error_of([&] { plan.start(in.doubles(), out.doubles()); }));
    settle(team);
    EXPECT_TRUE(in.matches_model());
    if (team.rank() == culprit) {
      EXPECT_TRUE(out.matches_model());
    }
  }

  const Team& team;
  Context context;
  Layout from;
  Layout to;
  Field in;
  Field out;
  Transpose<double> plan;
};

Doubles one_short(const Field& field) { return field.doubles().first(field.doubles().size() - 1); }

TEST_ON(at_least(3), Refusals, ShortInput) {
  Refusal call(team, team.context());
  call.expect("in", [&] { call.plan.run(one_short(call.in), call.out.doubles()); });
}

TEST_ON(at_least(3), Refusals, ShortOutputLeavesOtherPlansWorking) {
  const Context context = team.context();
  Trial bystander = all_to_all(context, {.in_place = true});
  Refusal call(team, context);
  call.expect("out", [&] { call.plan.run(call.in.doubles(), one_short(call.out)); });
  bystander.exercise();
}

TEST_ON(at_least(3), Refusals, InPlaceNeedsTheLargerSize) {
  Refusal call(team, team.context());
  call.expect("out", [&] { call.plan.run(call.in.doubles(), call.in.doubles()); });
}

TEST_ON(at_least(3), Refusals, PartlyOverlappingSpans) {
  Refusal call(team, team.context());
  call.expect("overlap", [&] { call.plan.run(call.out.doubles().subspan(1), call.out.doubles()); });
}

TEST_ON(at_least(3), Refusals, MoreInputsThanOutputs) {
  if (waits_in_vendor_code(team)) GTEST_SKIP() << ends_the_job;
  Refusal call(team, team.context());
  call.expect("", [&] {
    call.plan.run({call.in.doubles(), call.in.doubles()}, {call.out.doubles()});
  });
}

TEST_ON(at_least(3), Refusals, WrongKindOfMemory) {
  if (!on_device()) GTEST_SKIP() << needs_device;
  Refusal on_gpu(team, team.context());
  std::vector<double> host(on_gpu.to.size());
  on_gpu.expect("host", [&] { on_gpu.plan.run(on_gpu.in.doubles(), host); });
  EXPECT_EQ(host, std::vector<double>(host.size()));

  Refusal on_host(team, Context(team.comm(), {.transport = Transport::mpi}));
  on_host.expect("device", [&] { on_host.plan.run(on_gpu.in.doubles(), on_host.out.doubles()); });
}

TEST_ON(at_least(3), Refusals, SymmetricOnlyInPlace) {
  Refusal call(team, team.context(), {.symmetric_only = true});
  call.expect("symmetric_only", [&] { call.plan.run(call.out.doubles(), call.out.doubles()); });
}

TEST_ON(at_least(3), Refusals, SymmetricOnlyIntoTheCallersMemory) {
  Refusal call(team, team.context(), {.symmetric_only = true});
  const Field own(call.context, call.to.size() * 8, Kind::own);
  call.expect("symmetric_only", [&] { call.plan.run(call.in.doubles(), own.doubles()); });
}

TEST_ON(at_least(3), Refusals, ShortHaloField) {
  const Context context = team.context();
  // So wide that all ranks are neighbours.
  const Layout layout = Slabs(context, {9, 5}).across(0, {.halo = {4, 1}});
  Halo<double> plan(context, layout, {.periodic = {true, true}});
  Field field(context, layout.size() * 8, Kind::array);
  field.poison();
  paint_owned(field.model(), layout, {});
  field.upload();
  if (team.rank() == culprit) {
    EXPECT_TRUE(raises(invalid_argument, {culprit_name}, [&] { plan.run(one_short(field)); }));
  } else {
    EXPECT_TRUE(raises(peer_failed, {culprit_name}, [&] {
      plan.run(field.doubles());
      context.synchronize();
    }));
  }
  settle(team);
  if (team.rank() == culprit) {
    EXPECT_TRUE(field.matches_model());
  }
}

TEST_ON(at_least(3), Misuse, FinishWithoutStart) {
  const Trial trial = all_to_all(team.context());
  EXPECT_TRUE(raises(invalid_state, {"finish"}, [&] { trial.plan().finish(); }));
}

TEST_ON(at_least(3), Misuse, ASecondStartFailsThePlan) {
  if (waits_in_vendor_code(team)) GTEST_SKIP() << ends_the_job;
  Trial trial = all_to_all(team.context());
  // Only the culprit calls, so its first call is certain to be in flight.
  if (team.rank() == culprit) {
    trial.prepare();
    trial.start();
    EXPECT_TRUE(raises(invalid_state, {culprit_name}, [&] { trial.start(); }));
    EXPECT_TRUE(error_of([&] { trial.run(); }));
  }
  team.barrier();
  if (team.rank() != culprit) {
    EXPECT_TRUE(raises(peer_failed, {culprit_name}, [&] { trial.exercise(); }));
  }
  settle(team);
}

TEST_ON(at_least(3), Misuse, DifferentFieldCountsAreAMismatch) {
  if (waits_in_vendor_code(team)) GTEST_SKIP() << ends_the_job;
  // The second pair differs only in whether another round follows the first.
  for (const int fewer : {1, 16}) {
    Trial most = all_to_all(team.context({.timeout = 20}), {.fields = fewer + 1});
    Trial odd = most.with({.fields = fewer});
    // A step that raises nothing is checked against the oracle.
    EXPECT_TRUE(raises(mismatch, {"numbers of fields"},
                       [&] { (team.rank() == culprit ? odd : most).exercise(3); }));
    settle(team);
  }
}

// A fast rank's next message, which has another signature, arrives while a slow one still waits.
TEST_ON(at_least(3), Misuse, ChangingFieldCountsTogetherIsNoMismatch) {
  const Context context = team.context();
  const Layout ring = Slabs(context, {4 * team.size(), 5}).across(0, {.halo = {1, 0}});
  Trial one = Trial::halo(context, ring, {.periodic = {true, false}});
  Trial two = one.with({.fields = 2});
  for (int late = 0; late < team.size(); ++late) {
    if (team.rank() == late) sleep_for(0.03);
    one.exercise(1);
    two.exercise(1);
  }
}

TEST_ON(at_least(3), Absence, ATimeoutNamesTheMissingRank) {
  if (waits_in_vendor_code(team)) GTEST_SKIP() << ends_the_job;
  Trial trial = all_to_all(team.context({.timeout = short_timeout()}));
  trial.exercise(1);
  trial.prepare();
  if (team.rank() != culprit) {
    EXPECT_TRUE(raises({timeout, peer_failed}, {"Transpose #1", culprit_name}, [&] {
      trial.run();
      trial.wait();
    }));
    EXPECT_TRUE(
        raises({timeout, peer_failed}, {"failed for good", culprit_name}, [&] { trial.run(); }));
  }
  settle(team);
  if (team.rank() != culprit) return;
  for (const Field& field : trial.fields()) EXPECT_TRUE(field.matches_model());
}

TEST_ON(at_least(3), Absence, APlanDestroyedInFlight) {
  if (waits_in_vendor_code(team)) GTEST_SKIP() << ends_the_job;
  Trial trial = all_to_all(team.context());
  if (team.rank() == culprit) {
    trial.prepare();
    trial.start();
    trial.drop_plan();
  }
  team.barrier();
  if (team.rank() != culprit) {
    EXPECT_TRUE(raises(peer_failed, {culprit_name}, [&] { trial.exercise(); }));
  }
  settle(team);
}

TEST_ON(at_least(3), Absence, OneRankUnwindsWhileTheOthersGoOn) {
  if (waits_in_vendor_code(team)) GTEST_SKIP() << ends_the_job;
  try {
    Trial trial = all_to_all(team.context());
    trial.exercise(1);
    team.barrier();
    if (team.rank() == culprit) throw Unrelated();
    EXPECT_TRUE(raises(peer_failed, {culprit_name}, [&] { trial.exercise(1); }));
    settle(team);
  } catch (const Unrelated&) {
    settle(team);
  }
}

/// Collective. The culprit starts a call, and sends itself `signal`. The others go on until they
/// get an error, and nothing is left running on their GPU. Returns whether they all did.
bool lose_the_culprit(const Team& team, Trial& trial, int signal) {
  MPI_Comm others = MPI_COMM_NULL;
  MPI_Comm_split(team.comm(), team.rank() == culprit ? MPI_UNDEFINED : 0, 0, &others);
  trial.exercise(1);
  trial.prepare();
  if (team.rank() == culprit) trial.start();
  team.barrier();
  if (team.rank() == culprit) {
    std::raise(signal);
    return false;
  }
  EXPECT_TRUE(raises({timeout, peer_failed}, {"Transpose #1", culprit_name}, [&] {
    // What the culprit has already done may complete the first call.
    trial.run();
    trial.wait();
    trial.check();
    trial.exercise(1);
  }));
  EXPECT_TRUE(
      raises({timeout, peer_failed}, {"failed for good", culprit_name}, [&] { trial.run(); }));
  if (on_device()) device::synchronize_device();

  const bool passed = Team(others).all(!::testing::Test::HasFailure());
  MPI_Comm_free(&others);
  return passed;
}

TEST_ON(at_least(3), Stopped, ARankIsNamedAndFailsWhenItResumes) {
  if (waits_in_vendor_code(team)) GTEST_SKIP() << ends_the_job;
  if (!is_on_one_host(team)) GTEST_SKIP() << needs_one_host;
  const int process = process_of_culprit(team);

  Trial trial = all_to_all(team.context({.timeout = short_timeout()}));
  lose_the_culprit(team, trial, SIGSTOP);
  if (team.rank() == 0) resume(process);
  if (team.rank() == culprit) {
    EXPECT_TRUE(raises({timeout, peer_failed}, {"Transpose #1"}, [&] {
      trial.plan().finish();
      trial.wait();
      trial.check();
      trial.exercise(2);
    }));
  }
  settle(team);
}

// Run by killed_rank.sh. MPI cannot end a job that has lost a rank, so the survivors just leave.
TEST_ON(3, Bereaved, DISABLED_SurvivorsNameAKilledRank) {
  Trial trial = all_to_all(team.context({.timeout = short_timeout()}));
  if (lose_the_culprit(team, trial, SIGKILL)) std::puts("the survivors were told");
  std::fflush(stdout);
  std::_Exit(EXIT_FAILURE);
}

// Run by stranded_job.sh. Each must end the job, so errors are dropped and survival is reported.

/// The culprit does `misdeed` with a plan that has worked, while the others make a proper call.
void strand(const Team& team, const std::function<void(Trial&)>& misdeed) {
  const Context context = team.context({.timeout = 4 * short_timeout()});
  Trial trial = all_to_all(context, {.fields = 2});
  Trial fewer = trial.with({});
  trial.exercise(1);
  std::puts("ready to be stranded");
  std::fflush(stdout);
  team.barrier();
  error_of([&] {
    if (team.rank() != culprit) return trial.exercise(1);
    trial.drop_plan();
    misdeed(fewer);
  });
  settle(team);
  std::puts("the job survived");
}

TEST_ON(at_least(3), Stranded, DISABLED_NeverCalls) {
  strand(team, [](Trial&) {});
}

TEST_ON(at_least(3), Stranded, DISABLED_Unwinds) {
  strand(team, [](Trial& trial) {
    try {
      const Trial last_owner = std::move(trial);
      throw Unrelated();
    } catch (const Unrelated&) {  // The plan has died while the stack unwound.
    }
  });
}

TEST_ON(at_least(3), Stranded, DISABLED_PassesFewerFields) {
  strand(team, [](Trial& trial) { trial.exercise(1); });
}

}  // namespace
}  // namespace gridloom::testing
