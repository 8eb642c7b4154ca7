// A call that waits for a started one must not take what that left behind for a result.
#include <unistd.h>

#include <filesystem>
#include <string>
#include <vector>

#include <gridloom/io.hpp>

#include "faults/culprit.hpp"

namespace gridloom::testing {
namespace {

TEST_ON(at_least(3), Absence, WhatFollowsAFailedCallFailsToo) {
  if (on_device()) GTEST_SKIP() << "on a GPU, calls are enqueued before any failure is known";
  const Context context = team.context({.timeout = 20});
  const Slabs slabs(context, {9, 12, 5});
  const Layout x = slabs.across(0);
  const Layout y = slabs.across(1);
  Array<double> u(context, x);
  Array<double> v(context, y);
  Array<double> w(context, y);
  Transpose<double> failing(context, x, y);
  Transpose<double> local(context, y, y);
  const std::string path =
      ::testing::TempDir() + "follower-" + std::to_string(process_of_culprit(team)) + ".npy";

  const bool is_sound = team.rank() != culprit;
  if (is_sound) {
    failing.start(u, v);
    std::vector<double> host(y.size());
    for (const auto& error :
         {error_of([&] { local.run(v, w); }), error_of([&] { v.copy_to(host); })}) {
      EXPECT_TRUE(error && std::string(error->what()).find("started call") != std::string::npos);
    }
  } else {
    EXPECT_TRUE(error_of([&] { failing.run(u, std::span<double>()); }));
  }
  EXPECT_TRUE(raises(ErrorKind::peer_failed, {"started call"}, [&] { save(context, path, y, v); }));
  EXPECT_FALSE(std::filesystem::exists(path));
  if (is_sound) {
    EXPECT_TRUE(raises(ErrorKind::peer_failed, {culprit_name}, [&] { failing.finish(); }));
  }
  settle(team);
}

}  // namespace
}  // namespace gridloom::testing
