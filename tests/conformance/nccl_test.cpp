// NCCL's waits cannot time out, but aborting its communicator releases them.
#include "faults/nccl.hpp"
#include "faults/culprit.hpp"
#include "support/streams.hpp"

namespace gridloom::testing {
namespace {

constexpr const char* needs_nccl = "needs GRIDLOOM_TRANSPORT=nccl";

/// The context is of no more use, but the next one is.
void expect_recovery(const Team& team, const Context& failed) {
  settle(team);
  EXPECT_TRUE(raises(ErrorKind::invalid_state, {"aborted", "new context"},
                     [&] { return all_to_all(failed); }));
  all_to_all(team.context({.ranks_per_node = 1})).exercise();
}

TEST_ON(at_least(3), Nccl, ARankThatNeverCallsFailsThePlan) {
  if (!on_nccl()) GTEST_SKIP() << needs_nccl;
  all_to_all(team.context({.ranks_per_node = 1})).exercise(1);  // NCCL's slow start.
  const Context context = team.context({.ranks_per_node = 1, .timeout = short_timeout()});
  Trial trial = all_to_all(context);
  Trial other = all_to_all(context);
  trial.exercise(1);
  other.prepare();
  team.barrier();
  if (team.rank() != culprit) {
    trial.run();
    other.run();
    EXPECT_TRUE(raises({ErrorKind::timeout, ErrorKind::peer_failed}, {"Transpose #", "aborted"},
                       [&] { trial.wait(); }));
    // The abort has released the other plan's wait too, so its result must not pass for good.
    EXPECT_TRUE(error_of([&] { other.wait(); }));
    EXPECT_TRUE(error_of([&] { trial.run(); }));
    EXPECT_TRUE(error_of([&] { other.run(); }));
  }
  expect_recovery(team, context);
}

TEST_ON(at_least(3), Nccl, ABrokenLinkFailsThePlanWithNoTimeout) {
  if (!on_stand_in_nccl()) GTEST_SKIP() << needs_stand_in_nccl;
  const Context context = team.context({.ranks_per_node = 1, .timeout = 0});
  Trial trial = all_to_all(context);
  trial.exercise(1);
  team.barrier();
  cut_nccl_links();
  EXPECT_TRUE(raises(ErrorKind::peer_failed, {"transport failed"}, [&] { trial.exercise(1); }));
  expect_recovery(team, context);
}

}  // namespace
}  // namespace gridloom::testing
