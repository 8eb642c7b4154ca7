// The memory limits that batch systems and containers set. A process that passes one is killed.
#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

namespace gridloom::symmetric {

struct Cgroup {
  std::filesystem::path folder;
  int version = 2;
  std::int64_t limit = 0;
};

/// This process's cgroups that have a memory limit, ancestors included, as the files under `root`
/// describe them.
std::vector<Cgroup> limited_cgroups(const std::filesystem::path& root);

/// How many more bytes its processes can have. Cache that the kernel can reclaim counts as free,
/// and so does the swap that they may use.
std::int64_t room_in(const Cgroup& cgroup, const std::filesystem::path& root);

}  // namespace gridloom::symmetric
