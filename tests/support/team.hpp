// Runs a GoogleTest body on several MPI ranks.
//
// Bodies use EXPECT, never ASSERT: a rank that returned early would leave the others waiting.
#pragma once

#include <gtest/gtest.h>
#include <mpi.h>

#include <functional>
#include <initializer_list>
#include <optional>
#include <string>

#include <gridloom/gridloom.hpp>

#include "support/harness.hpp"

namespace gridloom::testing {

/// What the command line chose. Routes and sync modes come from the library's own variables.
struct Configuration {
  Memory memory = Memory::host;
  /// Whether contexts start from a Bootstrap, unless a test asks for the MPI transport.
  bool bootstrap = false;
  int repeat_percent = 100;
  /// What GRIDLOOM_TRANSPORT said when the run began.
  Transport transport = Transport::automatic;
};

Configuration& configuration();

inline bool on_device() { return configuration().memory == Memory::device; }

inline constexpr const char* needs_device = "needs --memory=device";

inline bool on_nvshmem() { return configuration().transport == Transport::nvshmem; }

/// A repetition count, scaled by `--repeat-percent`, and at least 3.
int repeats(int full);

void sleep_for(double seconds);

/// The ranks that run one test. They sleep while they wait for each other.
class Team {
 public:
  explicit Team(MPI_Comm comm);

  [[nodiscard]] MPI_Comm comm() const { return comm_; }
  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }

  /// Collective. A new context with the configured kind of memory.
  [[nodiscard]] Context context(ContextOptions options = {}) const;

  /// Collective. Whether `holds` is true on every rank.
  [[nodiscard]] bool all(bool holds) const;
  void barrier() const;

 private:
  MPI_Comm comm_;
  int rank_ = 0;
  int size_ = 0;
};

inline constexpr int all_ranks = 0;

/// For a test that works on more ranks too. It takes them only where it must have the whole job.
int at_least(int ranks);

/// Collective over the world. Runs `body` on the first `ranks` ranks, or skips if there are fewer.
/// NVSHMEM serves one set of ranks per process, so with it a test also skips if there are more.
/// A failure on any rank fails the test on rank 0 too.
void run_on(int ranks, void (*body)(const Team&));

/// Defines a test whose body sees `team`.
#define TEST_ON(ranks, suite, name)                 \
  void suite##name(const Team& team);               \
  TEST(suite, name) { run_on(ranks, suite##name); } \
  void suite##name(const Team& team)

/// The error that `action` raises, if any.
std::optional<Error> error_of(const std::function<void()>& action);

/// Whether `action` raises an error of one of these kinds, whose message has all the `words`.
::testing::AssertionResult raises(std::initializer_list<ErrorKind> kinds,
                                  std::initializer_list<std::string> words,
                                  const std::function<void()>& action);

inline ::testing::AssertionResult raises(ErrorKind kind, std::initializer_list<std::string> words,
                                         const std::function<void()>& action) {
  return raises({kind}, words, action);
}

}  // namespace gridloom::testing
