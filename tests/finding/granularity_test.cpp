#include "transport/nvshmem/granularity.hpp"

#include <gtest/gtest.h>

namespace gridloom::transport::nvshmem {
namespace {

constexpr Version old{3, 2, 5};

bool says(const Protection& protection, const char* text) {
  return protection.notice.find(text) != std::string::npos;
}

bool does_nothing(const Protection& protection) {
  return !protection.raise && protection.notice.empty();
}

TEST(Granularity, IsRaisedUpToTheLastFaultyVersion) {
  for (const Version version : {Version{2, 11, 0}, Version{3, 1, 7}, old}) {
    const Protection protection = protection_for(version, false, nullptr);
    EXPECT_TRUE(protection.raise) << to_string(version);
    EXPECT_TRUE(says(protection, "2 GiB more") && says(protection, "3.3.24")) << protection.notice;
    EXPECT_FALSE(says(protection, "overrides"));
  }
}

TEST(Granularity, IsLeftAloneInLaterVersions) {
  for (const Version version : {Version{3, 2, 6}, Version{3, 3, 0}, Version{4, 0, 0}}) {
    EXPECT_TRUE(does_nothing(protection_for(version, false, nullptr))) << to_string(version);
    EXPECT_TRUE(does_nothing(protection_for(version, true, "1"))) << to_string(version);
  }
}

TEST(Granularity, OverridesASmallerValueAndSaysSo) {
  for (const char* setting : {"2147483647", "1G", "512m", "plenty", ""}) {
    const Protection protection = protection_for(old, false, setting);
    EXPECT_TRUE(protection.raise) << setting;
    EXPECT_TRUE(says(protection, "overrides") && says(protection, setting)) << protection.notice;
  }
}

TEST(Granularity, AcceptsAValueThatIsLargeEnough) {
  for (const char* setting : {"2147483648", "2G", "2048m", "0.5T"}) {
    EXPECT_TRUE(does_nothing(protection_for(old, false, setting))) << setting;
    EXPECT_TRUE(does_nothing(protection_for(old, true, setting))) << setting;
  }
}

TEST(Granularity, OnlyAdvisesOnceItIsTooLate) {
  const Protection protection = protection_for(old, true, "1G");
  EXPECT_FALSE(protection.raise);
  EXPECT_TRUE(says(protection, "too late") && says(protection, "GRANULARITY=2147483648"));
}

}  // namespace
}  // namespace gridloom::transport::nvshmem
