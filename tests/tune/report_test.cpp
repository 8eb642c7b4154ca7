// What GRIDLOOM_REPORT prints. Times are checked only against delays that the tests put in.
#include <cstdlib>

#include "support/streams.hpp"

namespace gridloom::testing {
namespace {

/// 2 MB on each of 2 ranks.
Trial transpose(const Team& team, std::optional<bool> report, int fields = 1) {
  const Context context = team.context({.report = report});
  const Pencils pencils(context, {100, 100, 50}, {.ranks = {team.size(), 1}});
  return Trial::transpose(context, pencils.along(0), pencils.along(1), {.fields = fields});
}

std::string last_words(Trial& trial) {
  ::testing::internal::CaptureStderr();
  trial.drop_plan();
  return ::testing::internal::GetCapturedStderr();
}

/// The time that follows `words` in `line`.
double seconds_after(const std::string& line, const std::string& words) {
  std::size_t length = 0;
  const std::string rest = line.substr(line.find(words) + words.size());
  const double number = std::stod(rest, &length);
  return number * (rest[length + 1] == 'u' ? 1e-6 : rest[length + 1] == 'm' ? 1e-3 : 1);
}

void run_then_start(Trial& trial) {
  trial.exercise(1);
  trial.prepare();
  trial.start();
  trial.plan().finish();
  trial.wait();
  trial.check();
}

TEST_ON(1, Reports, AreOffByDefault) {
  Trial trial = transpose(team, std::nullopt);
  run_then_start(trial);
  EXPECT_EQ(last_words(trial), "");
}

TEST_ON(2, Reports, AreEachRanksOwnAffair) {
  if (team.rank() == 1) setenv("GRIDLOOM_REPORT", " On", 1);
  Trial trial = transpose(team, std::nullopt);
  unsetenv("GRIDLOOM_REPORT");
  run_then_start(trial);
  if (team.rank() == 0) team.barrier();  // It holds on to its plan while the other reports.
  const std::string line = last_words(trial);
  if (team.rank() == 1) team.barrier();
  const std::string opening = "gridloom: Transpose #1 on rank 1: 2 calls";
  EXPECT_EQ(line.substr(0, opening.size()), team.rank() == 1 ? opening : "");
}

TEST_ON(2, Reports, ShowTheWaitForALatePeer) {
  Trial trial = transpose(team, true, 3);
  trial.prepare();
  // Rank 1 sleeps only once rank 0 is about to call.
  team.barrier();
  if (team.rank() == 1) sleep_for(0.5);
  trial.run();
  trial.wait();
  const std::string line = last_words(trial);
  if (team.rank() == 1) return;
  const double seconds = seconds_after(line, on_device() ? "1 timed in the stream, " : "1 call, ");
  EXPECT_GT(seconds, 0.1) << line;
  EXPECT_NEAR(std::stod(line.substr(line.find("each, ") + 6)), 3 * 2e-3 / seconds, 0.006) << line;
  if (on_device()) return;
  EXPECT_GT(seconds_after(line, "GB/s, "), 0.1) << line;
  EXPECT_LE(seconds_after(line, "GB/s, "), seconds) << line;
}

TEST_ON(1, Reports, NeverWaitForTheGpu) {
  if (!on_device()) GTEST_SKIP() << needs_device;
  Trial trial = transpose(team, true);
  const OwnStream stream;
  trial.exercise(1);
  gpu::capture(stream, [&] { trial.run(stream); })(stream);
  gpu::Gate gate(stream);
  for (int call = 0; call < 70; ++call) trial.run(stream);
  const std::string line = last_words(trial);
  gate.open();
  trial.wait(stream);
  EXPECT_NE(line.find("72 calls"), std::string::npos) << line;
  EXPECT_NE(line.find("; 1 timed in the stream"), std::string::npos) << line;
}

}  // namespace
}  // namespace gridloom::testing
