// Destructors that run where MPI may not be called: on another thread, and in a forked child.
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <optional>
#include <thread>

#include <gridloom/process.hpp>

#include "faults/culprit.hpp"
#include "support/mpi_calls.hpp"

namespace gridloom::testing {
namespace {

using enum ErrorKind;

// The suites run under MPI_THREAD_FUNNELED.
TEST_ON(at_least(3), Stopped, AnotherThreadsDestructorsLeaveMpiToTheMainThread) {
  if (waits_in_vendor_code(team)) GTEST_SKIP() << ends_the_job;
  const Context other = team.context();
  std::optional<Trial> trial = all_to_all(team.context());
  trial->exercise(1);
  if (team.rank() == culprit) {
    trial->prepare();
    trial->start();
    const std::int64_t before = mpi_calls();
    std::thread([&] { trial.reset(); }).join();
    EXPECT_EQ(mpi_calls(), before);
  }
  const Array<double> next(other, 1);
  if (team.rank() != culprit) {
    EXPECT_TRUE(raises(peer_failed, {culprit_name}, [&] { trial->exercise(2); }));
  }
  settle(team);
}

/// Whether the calls of a forked child are refused, and its destructors make no call of MPI.
bool behaves_as_a_child(const Team& team, std::optional<Trial>& trial) {
  const std::int64_t before = mpi_calls();
  const auto is_refused = [](const std::function<void()>& call) {
    return static_cast<bool>(raises(invalid_state, {"forked"}, call));
  };
  const bool refuses = is_refused([&] { trial->run(); }) &&
                       is_refused([&] { trial->plan().finish(); }) &&
                       is_refused([&] { trial->context().progress(); }) &&
                       is_refused([&] { Context(trial->context()).close(); }) &&
                       is_refused([&] { Array<double>(trial->context(), 1); }) &&
                       is_refused([&] { static_cast<void>(team.context()); });
  trial.reset();
  return detail::is_forked_child() && refuses && mpi_calls() == before;
}

TEST_ON(at_least(3), Stopped, AForkedChildLeavesTheJobAlone) {
  if (on_device()) GTEST_SKIP() << "a forked child has no GPU";
  std::optional<Trial> trial = all_to_all(team.context({.threads = 2}));
  trial->prepare();
  if (team.rank() == culprit) {
    trial->start();
    const pid_t child = fork();
    if (child == 0) std::_Exit(behaves_as_a_child(team, trial) ? EXIT_SUCCESS : EXIT_FAILURE);
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
  }
  team.barrier();
  if (team.rank() != culprit) trial->start();
  trial->plan().finish();
  trial->check();
  EXPECT_FALSE(detail::is_forked_child());
  all_to_all(trial->context()).exercise(1);
}

}  // namespace
}  // namespace gridloom::testing
