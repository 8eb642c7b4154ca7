// A rank that stops making calls while it lives: it drops its context, or its user interrupts it.
// The timeout is long, so an error of another kind shows that nobody waited for it.
#include <cstring>
#include <optional>

#include <gridloom/gather.hpp>
#include <gridloom/migration.hpp>
#include <gridloom/process.hpp>

#include "faults/culprit.hpp"
#include "group/group.hpp"
#include "group/progress.hpp"
#include "support/mpi_calls.hpp"

namespace gridloom::testing {
namespace {

using enum ErrorKind;

TEST_ON(at_least(3), Stopped, ARankThatLeftIsNamedByAPlan) {
  if (waits_in_vendor_code(team)) GTEST_SKIP() << ends_the_job;
  std::optional<Trial> trial = all_to_all(team.context());
  trial->exercise();
  if (team.rank() == culprit) {
    trial.reset();
  } else {
    EXPECT_TRUE(raises(peer_failed, {"Transpose #1", "rank 2 left"}, [&] { trial->exercise(1); }));
  }
  settle(team);
}

// On seven ranks or more, some are told only by others.
TEST_ON(all_ranks, Stopped, ARankThatLeftIsNamedByAConstructor) {
  std::optional<Context> context = team.context();
  if (team.rank() == culprit) {
    context.reset();
  } else {
    EXPECT_TRUE(raises(peer_failed, {"rank 2 left"}, [&] { Array<double>(*context, 1); }));
    EXPECT_TRUE(raises(invalid_state, {"earlier"}, [&] { Array<double>(*context, 1); }));
  }
  settle(team);
  all_to_all(team.context()).exercise(1);
}

TEST_ON(at_least(3), Stopped, ARankThatSkipsAConstructorIsNamedByAllOthers) {
  const Context context = team.context({.timeout = short_timeout()});
  team.barrier();
  if (team.rank() != culprit) {
    EXPECT_TRUE(raises(timeout, {"rank 2 did not come"}, [&] { Array<double>(context, 1); }));
  }
  settle(team);
}

// Its successor hears only later that it waited in the call before.
TEST_ON(at_least(4), Stopped, ARankThatWaitedAndThenSkipsACallIsNamed) {
  const auto world = group::Group::duplicate(team.comm(), short_timeout());
  team.barrier();
  if (team.rank() == culprit + 1) sleep_for(short_timeout() / 3);
  world->barrier();
  if (team.rank() != culprit) {
    EXPECT_TRUE(raises(timeout, {"rank 2 did not come"}, [&] { world->barrier(); }));
  }
  settle(team);
}

// Only rank 0 is held up in the swap, so its neighbours wait one call further on.
TEST_ON(at_least(4), Stopped, RanksThatWaitInDifferentCallsNameTheSameRank) {
  const auto world = group::Group::duplicate(team.comm(), short_timeout());
  const std::vector<int> peers(team.rank() == 0 ? 1 : 0, culprit);
  team.barrier();
  if (team.rank() != culprit) {
    EXPECT_TRUE(raises(timeout, {"rank 2 did not come"}, [&] {
      world->swap(peers, peers);
      world->barrier();
    }));
  }
  settle(team);
}

TEST_ON(at_least(3), Stopped, ARankThatComesTooLateNamesNobody) {
  const auto world = group::Group::duplicate(team.comm(), short_timeout());
  team.barrier();
  if (team.rank() != culprit) {
    EXPECT_TRUE(raises(timeout, {"rank 2 did not come"}, [&] { world->barrier(); }));
  }
  team.barrier();
  if (team.rank() == culprit) {
    const auto error = error_of([&] { world->swap({0}, std::vector{0}); });
    EXPECT_TRUE(error && error->kind() == timeout && !std::strstr(error->what(), "did not come"));
  }
  settle(team);
}

// In a line of ranks, those at one end are done and gone while the others wait for a slow one.
TEST_ON(at_least(3), Stopped, ARankThatHasDoneItsPartFailsNobody) {
  std::optional<Trial> trial;
  {
    const Context context = team.context();
    const Slabs slabs(context, {4 * team.size(), 6});
    trial = Trial::halo(context, slabs.across(0, {.halo = {1, 1}}));
  }
  if (team.rank() == team.size() - 1) sleep_for(0.4);
  trial->exercise(1);
  trial.reset();
  settle(team);
}

/// While it lives, the culprit's third look finds it interrupted.
class Interruption {
 public:
  explicit Interruption(const Team& team) {
    looks = 0;
    if (team.rank() == culprit) detail::set_interrupt_check([] { return ++looks == 3; });
  }
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;
  ~Interruption() { detail::set_interrupt_check(nullptr); }

  static inline int looks = 0;
};

TEST_ON(at_least(3), Stopped, AnInterruptedCallFailsItsPlan) {
  if (on_device()) GTEST_SKIP() << "on a GPU the stream waits, not the host";
  Trial trial = all_to_all(team.context());
  if (const Interruption interruption(team); team.rank() == culprit) {
    EXPECT_TRUE(raises(ErrorKind::system, {"interrupted"}, [&] { trial.exercise(1); }));
    EXPECT_TRUE(raises(ErrorKind::system, {"failed for good"}, [&] { trial.run(); }));
  }
  team.barrier();
  if (team.rank() != culprit) {
    EXPECT_TRUE(raises(peer_failed, {culprit_name}, [&] { trial.exercise(1); }));
  }
  settle(team);
}

TEST_ON(at_least(3), Stopped, AnInterruptedConstructorFailsItsContext) {
  const Context context = team.context();
  const auto construct = [&] { Array<double>(context, 1); };
  if (const Interruption interruption(team); team.rank() == culprit) {
    EXPECT_TRUE(raises(ErrorKind::system, {"interrupted"}, construct));
    EXPECT_TRUE(raises(invalid_state, {"earlier"}, construct));
  }
  team.barrier();
  if (team.rank() != culprit) {
    EXPECT_TRUE(raises(peer_failed, {"rank 2 gave up"}, construct));
  }
  settle(team);
}

TEST_ON(at_least(3), Stopped, AGatherEndsWhenAPeerGivesUp) {
  if (configuration().bootstrap) GTEST_SKIP() << "it makes MPI fail";
  const Context context = team.context();
  const Layout layout = Slabs(context, {team.size(), 7}).across(0);
  const Array<double> u(context, layout);
  const auto gather_all = [&] { gather(context, layout, u, {.root = std::nullopt}); };
  if (team.rank() == culprit) {
    fail_mpi_send(7 * sizeof(double));
    EXPECT_TRUE(raises(ErrorKind::system, {"MPI_Isend"}, gather_all));
  } else {
    EXPECT_TRUE(raises(peer_failed, {"rank 2 gave up"}, gather_all));
  }
  settle(team);
}

TEST_ON(at_least(3), Stopped, AMigrationEndsWhenACountIsLost) {
  if (configuration().bootstrap) GTEST_SKIP() << "it makes MPI fail";
  const Context context = team.context({.timeout = short_timeout()});
  const std::vector<int> ranks{0};
  if (team.rank() == culprit) fail_mpi_send(sizeof(std::int64_t));
  const auto error = error_of([&] { const Migration route(context, ranks); });
  EXPECT_TRUE(error && error->kind() == timeout);
  // Once one rank has stopped, the others may time out in their collective call.
  EXPECT_FALSE(team.all(!error || !std::strstr(error->what(), "a count of rows that never came")));
  settle(team);
}

TEST_ON(at_least(3), Stopped, AWaitWithoutALimitNamesTheRank) {
  const Context context = team.context({.timeout = 0});
  const Slabs slabs(context, {4 * team.size(), 6});
  Trial trial = Trial::halo(context, slabs.across(0, {.halo = {1, 1}}));
  trial.exercise(1);
  const double usual = group::Reminder::first_seconds.exchange(0.15);
  ::testing::internal::CaptureStderr();
  team.barrier();
  if (team.rank() == 0) sleep_for(on_device() ? 1 : 0.5);
  trial.exercise(1);
  if (team.rank() == 0) sleep_for(0.5);
  std::int64_t least = team.rank() + 5;
  detail::take_least(context, {&least, 1});
  const std::string printed = ::testing::internal::GetCapturedStderr();
  group::Reminder::first_seconds = usual;
  EXPECT_EQ(least, 5);
  if (team.rank() == 1) {
    for (const char* words : {"Halo #1 on rank 1 has waited", "s for rank 0,",
                              "s for rank 0 to make a collective call"}) {
      EXPECT_NE(printed.find(words), std::string::npos) << printed;
    }
  }
  settle(team);
}

TEST_ON(at_least(3), Stopped, ClosingRaisesWhatOnlyTheGpuKnew) {
  if (!on_device()) GTEST_SKIP() << needs_device;
  Context context = team.context({.timeout = short_timeout()});
  Trial trial = all_to_all(context);
  if (!team.all(trial.plan().info().network_peers == 0)) GTEST_SKIP() << "needs one node";
  if (team.rank() != culprit) trial.run();
  settle(team);
  if (team.rank() == culprit) return context.close();
  EXPECT_TRUE(raises(timeout, {"Transpose #1", culprit_name}, [&] { context.close(); }));
  EXPECT_TRUE(raises(invalid_state, {"closed"}, [&] { Array<double>(context, 1); }));
}

}  // namespace
}  // namespace gridloom::testing
