#include "symmetric/cgroups.hpp"

#include <gtest/gtest.h>

#include "faults/mock_root.hpp"

namespace gridloom::symmetric {
namespace {

using Rooms = std::vector<std::int64_t>;

Rooms rooms_under(const testing::MockRoot& root) {
  Rooms rooms;
  for (const Cgroup& cgroup : limited_cgroups(root.path())) {
    rooms.push_back(room_in(cgroup, root.path()));
  }
  return rooms;
}

TEST(Cgroups, Version2HasLimitsOnAncestorsAndCacheIsFree) {
  const testing::MockRoot root;
  EXPECT_EQ(rooms_under(root), Rooms{});
  root.write("proc/self/cgroup", "0::/slurm/job_7/step_0/task_1");
  root.write("proc/self/mountinfo",
             "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
             "30 22 0:26 / /sys/fs/cgroup rw,nosuid shared:4 master:1 - cgroup2 cgroup2 rw");
  const std::string job = "sys/fs/cgroup/slurm/job_7/";
  root.write(job + "memory.max", "100000");
  root.write(job + "memory.current", "90000");
  root.write(job + "memory.stat",
             "anon 5000\nfile 85000\nshmem 20000\ninactive_file 40000\nactive_file 25000");
  root.write(job + "step_0/memory.max", "50000");
  root.write(job + "step_0/memory.current", "20000");
  root.write(job + "step_0/task_1/memory.max", "max");
  EXPECT_EQ(rooms_under(root), (Rooms{75000, 30000}));

  root.write("proc/meminfo", "SwapTotal:  9 kB\nSwapFree:   2 kB");
  root.write(job + "memory.swap.max", "0");
  EXPECT_EQ(rooms_under(root), (Rooms{75000, 32048}));
}

TEST(Cgroups, Version1InAContainerThatSeesOnlyItsOwn) {
  const testing::MockRoot root;
  root.write("proc/self/cgroup", "5:cpu,cpuacct:/other\n4:memory:/docker/a1/inner\n0::/");
  root.write("proc/self/mountinfo",
             "31 22 0:27 /other /sys/fs/cgroup/cpu rw - cgroup cgroup rw,cpu,cpuacct\n"
             "32 22 0:28 /docker/a1 /sys/fs/cgroup/memory ro - cgroup cgroup rw,memory\n"
             "33 22 0:28 /docker/b2 /mnt/foreign ro - cgroup cgroup rw,memory\n"
             "34 22 0:29 / /sys/fs/cgroup/unified rw - cgroup2 cgroup2 rw");
  const std::string top = "sys/fs/cgroup/memory/";
  root.write(top + "memory.limit_in_bytes", "100000");
  root.write(top + "memory.usage_in_bytes", "90000");
  root.write(top + "memory.stat",
             "inactive_file 1\ntotal_inactive_file 700\ntotal_active_file 300");
  root.write(top + "inner/memory.limit_in_bytes", "9223372036854771712");
  root.write("mnt/foreign/memory.limit_in_bytes", "1");
  EXPECT_EQ(rooms_under(root), Rooms{11000});

  root.write("proc/meminfo", "SwapFree: 1000 kB");
  root.write(top + "memory.memsw.limit_in_bytes", "120000");
  root.write(top + "memory.memsw.usage_in_bytes", "95000");
  EXPECT_EQ(rooms_under(root), Rooms{26000});
}

}  // namespace
}  // namespace gridloom::symmetric
