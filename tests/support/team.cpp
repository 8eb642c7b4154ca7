#include "support/team.hpp"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <thread>
#include <vector>

#include <gridloom/process.hpp>

#include "support/bootstrap.hpp"

namespace gridloom::testing {
namespace {

/// A rank that an exception took out of a test never joins its team's later calls.
constexpr double team_patience = 120;
constexpr double world_patience = 3600;

/// Polls ever less often, so that idle ranks leave the cores to the busy ones.
void sleep_until_done(MPI_Request& request, double patience) {
  const double deadline = MPI_Wtime() + patience;
  for (double nap = 20e-6; MPI_Wtime() < deadline; nap = std::min(1.2 * nap, 2e-3)) {
    int done = 0;
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    if (done != 0) return;
    sleep_for(nap);
  }
  std::fprintf(stderr, "A rank has left the test, and the others waited %g s for it.\n", patience);
  MPI_Abort(MPI_COMM_WORLD, 1);
}

void wait_for_world() {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(MPI_COMM_WORLD, &request);
  sleep_until_done(request, world_patience);
}

void report_failed_ranks(const Team& world) {
  const int mine = ::testing::Test::HasFailure() ? 1 : 0;
  std::vector<int> failed(world.size());
  MPI_Gather(&mine, 1, MPI_INT, failed.data(), 1, MPI_INT, 0, world.comm());
  std::string ranks;
  for (int rank = 1; rank < world.size(); ++rank) {
    if (failed[rank] != 0) ranks.append(" ").append(std::to_string(rank));
  }
  if (!ranks.empty()) ADD_FAILURE() << "The test failed on ranks" << ranks;
}

}  // namespace

Configuration& configuration() {
  static Configuration chosen;
  return chosen;
}

int repeats(int full) { return std::max(3, full * configuration().repeat_percent / 100); }

void sleep_for(double seconds) {
  std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
}

Team::Team(MPI_Comm comm) : comm_(comm) {
  MPI_Comm_rank(comm, &rank_);
  MPI_Comm_size(comm, &size_);
}

Context Team::context(ContextOptions options) const {
  options.memory = configuration().memory;
  if (!configuration().bootstrap || options.transport == Transport::mpi)
    return Context(comm_, options);
  // A forked child may not call MPI, and must be refused before its all_gather is needed.
  return Context(detail::is_forked_child() ? Bootstrap{} : bootstrap_over(comm_), options);
}

bool Team::all(bool holds) const {
  int vote = holds ? 1 : 0;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallreduce(MPI_IN_PLACE, &vote, 1, MPI_INT, MPI_MIN, comm_, &request);
  sleep_until_done(request, team_patience);
  return vote != 0;
}

void Team::barrier() const { static_cast<void>(all(true)); }

int at_least(int ranks) {
  return on_nvshmem() ? std::max(ranks, Team(MPI_COMM_WORLD).size()) : ranks;
}

void run_on(int ranks, void (*body)(const Team&)) {
  const Team world(MPI_COMM_WORLD);
  if (ranks > world.size()) {
    GTEST_SKIP() << "needs " << ranks << " ranks, and this run has " << world.size();
  }
  if (on_nvshmem() && ranks != all_ranks && ranks != world.size()) {
    GTEST_SKIP() << "needs exactly " << ranks << " ranks, and NVSHMEM serves only this run's "
                 << world.size();
  }
  harness.series = 0;
  const bool member = ranks == all_ranks || world.rank() < ranks;
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_split(world.comm(), member ? 0 : MPI_UNDEFINED, world.rank(), &comm);
  try {
    if (member) body(Team(comm));
  } catch (const std::exception& error) {
    ADD_FAILURE() << "Unexpected exception: " << error.what();
  }
  wait_for_world();
  if (member) MPI_Comm_free(&comm);
  report_failed_ranks(world);
}

std::optional<Error> error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error;
  }
  return std::nullopt;
}

::testing::AssertionResult raises(std::initializer_list<ErrorKind> kinds,
                                  std::initializer_list<std::string> words,
                                  const std::function<void()>& action) {
  const std::optional<Error> error = error_of(action);
  if (!error) return ::testing::AssertionFailure() << "no error was raised";
  const std::string message = error->what();
  if (std::find(kinds.begin(), kinds.end(), error->kind()) == kinds.end()) {
    return ::testing::AssertionFailure()
           << "the error is of kind " << static_cast<int>(error->kind()) << ": " << message;
  }
  for (const std::string& word : words) {
    if (message.find(word) == std::string::npos) {
      return ::testing::AssertionFailure() << '"' << word << "\" is missing from: " << message;
    }
  }
  return ::testing::AssertionSuccess();
}

}  // namespace gridloom::testing
