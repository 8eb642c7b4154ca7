// A lost rank that holds up others through their peers. On a 2x2 grid, the culprit's peers are rank
// 0 from X to Y, and rank 3 from Y to Z. Rank 1 is a peer of those two only, and must name it too.
#include <optional>

#include "faults/culprit.hpp"

namespace gridloom::testing {
namespace {

using enum ErrorKind;

constexpr int neighbour = 0;
constexpr int diagonal = 1;

struct Cycle {
  /// Collective.
  explicit Cycle(const Team& team)
      : context(team.context({.timeout = short_timeout()})),
        pencils(context, {9, 12, 6}, {.ranks = {2, 2}}),
        x_to_y(Trial::transpose(context, pencils.along(0), pencils.along(1))),
        y_to_z(Trial::transpose(context, pencils.along(1), pencils.along(2))) {
    x_to_y.exercise(1);
    y_to_z.exercise(1);
    team.barrier();
  }

  /// Goes round until a call fails, which on a GPU need not be in the first round.
  void spin() {
    for (int round = 0; round < 4; ++round) {
      x_to_y.run();
      y_to_z.run();
      context.synchronize();
    }
  }

  Context context;
  Pencils pencils;
  Trial x_to_y;
  Trial y_to_z;
};

/// Decides whose wait times out first.
void dawdle() { sleep_for(short_timeout() / 4); }

void expect_culprit(const std::function<void()>& action) {
  EXPECT_TRUE(raises({timeout, peer_failed}, {"Transpose #", culprit_name}, action));
}

void never_call(const Team& team, int dawdler) {
  Cycle cycle(team);
  if (team.rank() == dawdler) dawdle();
  if (team.rank() != culprit) expect_culprit([&] { cycle.spin(); });
  settle(team);
}

TEST_ON(4, Absence, IsNamedThroughAPeerThatStillWaits) {
  if (waits_in_vendor_code(team)) GTEST_SKIP() << ends_the_job;
  never_call(team, neighbour);
}

TEST_ON(4, Absence, IsNamedThroughAPeerThatHasTimedOut) {
  if (waits_in_vendor_code(team)) GTEST_SKIP() << ends_the_job;
  never_call(team, diagonal);
}

TEST_ON(4, Absence, IsNamedThroughAPeerThatUnwinds) {
  if (waits_in_vendor_code(team)) GTEST_SKIP() << ends_the_job;
  const auto work = [&] {
    Cycle cycle(team);
    if (team.rank() == culprit) return settle(team);
    if (team.rank() == diagonal) dawdle();
    cycle.x_to_y.exercise(1);
    cycle.y_to_z.exercise(1);
  };
  if (team.rank() == culprit) return work();
  expect_culprit(work);
  settle(team);
}

TEST_ON(4, Absence, AWaitThatEndedWellIsNoExcuse) {
  if (waits_in_vendor_code(team)) GTEST_SKIP() << ends_the_job;
  Cycle cycle(team);
  if (team.rank() == neighbour) dawdle();
  cycle.x_to_y.exercise(1);
  team.barrier();
  if (team.rank() == 3) {
    const std::optional<Error> error = error_of([&] { cycle.y_to_z.exercise(1); });
    EXPECT_TRUE(error && std::string(error->what()).ends_with("s here)"))
        << (error ? error->what() : "");
  }
  settle(team);
}

// What the culprit last said, that it waits for its neighbour, is then out of date.
TEST_ON(4, Stopped, ARankIsNamedThroughThePeerThatItWaitedFor) {
  if (waits_in_vendor_code(team)) GTEST_SKIP() << ends_the_job;
  if (!is_on_one_host(team)) GTEST_SKIP() << needs_one_host;
  const int process = process_of_culprit(team);
  MPI_Comm others = MPI_COMM_NULL;
  MPI_Comm_split(team.comm(), team.rank() == culprit ? MPI_UNDEFINED : 0, 0, &others);

  Cycle cycle(team);
  if (team.rank() == neighbour) {
    dawdle();
    kill(process, SIGSTOP);
  }
  if (team.rank() == culprit) {
    EXPECT_TRUE(error_of([&] { cycle.spin(); }));
  } else {
    expect_culprit([&] { cycle.spin(); });
    Team(others).barrier();
    MPI_Comm_free(&others);
  }
  if (team.rank() == neighbour) resume(process);
  settle(team);
}

}  // namespace
}  // namespace gridloom::testing
