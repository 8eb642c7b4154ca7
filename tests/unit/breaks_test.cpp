#include <gtest/gtest.h>

#include <vector>

#include "kernels/gpu_fft/grid.hpp"
#include "support/integer.hpp"

namespace gridloom::kernels::gpu_fft {
namespace {

std::vector<std::uint32_t> launch_ends(std::uint32_t batches, int breaks, int index) {
  std::vector<std::uint32_t> ends;
  for (std::uint32_t done = 0; done < batches;) {
    done = ends.emplace_back(next_break(done, batches, breaks, {4, index, 0.25}));
  }
  return ends;
}

TEST(Breaks, AreOnlyForLongPassesOfRanksThatShareAGpuUnderALimit) {
  EXPECT_EQ(breaks_in(400 * mib, {4, 0, 0.25}), 3);
  EXPECT_EQ(breaks_in(64 * mib, {4, 0, 0.25}), 0);
  EXPECT_EQ(breaks_in(400 * mib, {4, 0, 1}), 0);
  EXPECT_EQ(breaks_in(400 * mib, {1, 0, 0.25}), 0);
}

TEST(Breaks, ComeAtOtherTimesOnEachRankAndLeaveNoLaunchEmpty) {
  using Ends = std::vector<std::uint32_t>;
  EXPECT_EQ(launch_ends(90, 2, 0), (Ends{10, 50, 90}));
  EXPECT_EQ(launch_ends(90, 2, 3), (Ends{40, 80, 90}));
  EXPECT_EQ(launch_ends(90, 0, 2), (Ends{90}));
  EXPECT_EQ(launch_ends(2, 2, 0), (Ends{1, 2}));
}

}  // namespace
}  // namespace gridloom::kernels::gpu_fft
