// What arrays and plans take of a process's memory, mappings and addresses, as the kernel counts.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <list>
#include <random>
#include <sstream>
#include <string>
#include <vector>

#include "faults/limit.hpp"
#include "faults/mock_root.hpp"
#include "faults/scarcity.hpp"
#include "support/integer.hpp"
#include "support/trial.hpp"
#include "symmetric/memory_limit.hpp"

namespace gridloom::testing {
namespace {

using enum ErrorKind;

constexpr const char* needs_host_memory = "the kernel counts only host memory";

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
constexpr const char* sanitizer = "a sanitizer needs addresses and mappings of its own";
#else
constexpr const char* sanitizer = nullptr;
#endif

struct Mapping {
  std::uintptr_t start = 0;
  std::uintptr_t end = 0;
  std::int64_t huge_bytes = 0;
  bool is_dumped = true;
};

std::vector<Mapping> shared_mappings() {
  std::vector<Mapping> mappings;
  std::ifstream lines("/proc/self/smaps");
  bool is_ours = false;
  for (std::string line; std::getline(lines, line);) {
    std::istringstream words(line);
    if (char dash = 0; line.find("/memfd:gridloom") != std::string::npos) {
      Mapping& mapping = mappings.emplace_back();
      words >> std::hex >> mapping.start >> dash >> mapping.end;
      is_ours = true;
    } else if (std::string key; is_ours && words >> key) {
      if (key == "ShmemPmdMapped:" && words >> mappings.back().huge_bytes) {
        mappings.back().huge_bytes *= kib;
      }
      if (key != "VmFlags:") continue;
      mappings.back().is_dumped = line.find(" dd") == std::string::npos;
      is_ours = false;
    }
  }
  return mappings;
}

Mapping mapping_of(const void* address) {
  const auto at = reinterpret_cast<std::uintptr_t>(address);
  for (const Mapping& mapping : shared_mappings()) {
    if (mapping.start <= at && at < mapping.end) return mapping;
  }
  ADD_FAILURE() << address << " is not in shared memory";
  return {};
}

/// Collective. What all ranks have mapped of the memory that exists, whoever has touched it.
std::int64_t backed_bytes(const Team& team) {
  team.barrier();
  const std::int64_t page = sysconf(_SC_PAGESIZE);
  std::int64_t bytes = 0;
  for (const Mapping& mapping : shared_mappings()) {
    std::vector<unsigned char> pages((mapping.end - mapping.start) / page);
    mincore(reinterpret_cast<void*>(mapping.start), mapping.end - mapping.start, pages.data());
    if (mapping.is_dumped) bytes += std::ranges::count(pages, 1) * page;
  }
  MPI_Allreduce(MPI_IN_PLACE, &bytes, 1, MPI_INT64_T, MPI_SUM, team.comm());
  return bytes;
}

TEST_ON(at_least(3), Scarcity, OfMappingsLeavesRoomForThousandsOfArrays) {
  if (on_device()) GTEST_SKIP() << needs_host_memory;
  const Context context = team.context({.ranks_per_node = 0});
  std::list<Array<char>> arrays;
  for (int i = 0; i < 2000; ++i)
    arrays.emplace_back(context, 33 * kib + i % 7 * 1000 * team.rank());
  // Half of the usual vm.max_map_count, with 128 ranks on the node.
  EXPECT_LT(shared_mappings().size() / team.size() * 128, 65530U / 2);
}

TEST_ON(at_least(3), Scarcity, OfMappingsIsNamed) {
  if (on_device()) GTEST_SKIP() << needs_host_memory;
  if (sanitizer != nullptr) GTEST_SKIP() << sanitizer;
  std::int64_t most = 0;
  std::ifstream("/proc/sys/vm/max_map_count") >> most;
  if (most > 300'000) GTEST_SKIP() << "vm.max_map_count is too high to reach";
  const Context context = team.context({.ranks_per_node = 0});
  std::list<Array<char>> arrays;

  // Every other page of this becomes a mapping of its own, until the kernel refuses.
  const std::int64_t page = sysconf(_SC_PAGESIZE);
  auto* const ballast = static_cast<char*>(
      mmap(nullptr, 2 * most * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  std::int64_t taken = 0;
  while (team.rank() == 1 && mprotect(ballast + taken, page, PROT_READ) == 0) taken += 2 * page;
  if (team.rank() == 1) munmap(ballast, 20 * page);
  EXPECT_TRUE(raises(out_of_memory, {"rank 1", "vm.max_map_count"}, [&] {
    for (int i = 0; i < 30; ++i) arrays.emplace_back(context, mib);
  }));
  munmap(ballast + 20 * page, (2 * most - 20) * page);
  arrays.emplace_back(context, mib);
}

TEST_ON(at_least(3), Scarcity, OfMemoryIsNotMadeWorseByRounding) {
  if (on_device()) GTEST_SKIP() << needs_host_memory;
  const Context context = team.context();
  const std::int64_t before = backed_bytes(team);
  for (const auto& [count, bytes] : {std::pair{40, 82 * 82 * 82 * 8}, {200, 33'000}}) {
    std::list<Array<char>> arrays;
    for (int i = 0; i < count; ++i) arrays.emplace_back(context, bytes);
    const auto expect_only = [&, each = bytes](int live) {
      const Array<char> next(context, 0);  // It releases what was dropped.
      const auto taken = static_cast<double>(backed_bytes(team) - before) / team.size();
      EXPECT_GE(taken, 1.0 * live * each);
      EXPECT_LE(taken, 1.1 * live * each + 32 * kib);
    };
    expect_only(count);
    arrays.erase(arrays.begin(), std::prev(arrays.end(), 3));
    expect_only(3);
  }
}

// Each array is filled with its own number, on every rank, and must keep it until it dies.
TEST_ON(at_least(3), Scarcity, SharedSegmentsKeepArraysApartAndZeroed) {
  const Context context = team.context();
  std::mt19937 common(7);
  std::mt19937 own(team.rank());
  std::vector<std::pair<int, Array<int>>> arrays;
  const auto holds_only = [](const Array<int>& array, int value) {
    std::vector<int> values(array.size());
    array.copy_to(values);
    return values == std::vector<int>(values.size(), value);
  };
  for (int serial = 1; serial <= 250; ++serial) {
    const std::size_t most = serial % 50 == 0 ? 1'500'000 : 10 << common() % 13;
    Array<int> array(context, static_cast<std::int64_t>(own() % most));
    EXPECT_TRUE(holds_only(array, 0)) << serial;
    array.copy_from(std::vector<int>(array.size(), serial));
    arrays.emplace_back(serial, std::move(array));
    if (common() % 3 != 0) continue;
    const auto victim = arrays.begin() + static_cast<int>(common() % arrays.size());
    EXPECT_TRUE(holds_only(victim->second, victim->first));
    arrays.erase(victim);
  }
  for (const auto& [serial, array] : arrays) EXPECT_TRUE(holds_only(array, serial)) << serial;
  const Slabs slabs(context, {48, 45, 16});
  Trial::transpose(context, slabs.across(0), slabs.across(1)).exercise();
}

TEST_ON(at_least(3), Scarcity, OfAddressesCountsOnlyTheArrays) {
  if (on_device()) GTEST_SKIP() << needs_host_memory;
  if (sanitizer != nullptr) GTEST_SKIP() << sanitizer;
  std::int64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  const std::int64_t each = 20 * mib;
  const Limit limit(team, RLIMIT_AS, pages * sysconf(_SC_PAGESIZE) + 5 * team.size() * each);
  std::vector<Context> contexts;
  std::list<Array<char>> arrays;
  for (int i = 0; i < 3; ++i) {
    arrays.emplace_back(contexts.emplace_back(team.context({.ranks_per_node = 0})), each);
  }
  EXPECT_TRUE(raises(out_of_memory, {"rank 1", "raise ulimit -v"},
                     [&] { Array<char>(contexts[0], 3 * each); }));
  for (const Context& context : contexts) {
    const Slabs slabs(context, {48, 45, 16});
    Trial::transpose(context, slabs.across(0), slabs.across(1)).exercise(1);
  }
}

// Ranks 0 and 1 are in one cgroup, and the others have no limit.
TEST_ON(at_least(3), Scarcity, InACgroupCountsAllOfItsRanks) {
  const MockRoot mine;
  mine.write("proc/self/cgroup", "0::/job");
  mine.write("proc/self/mountinfo", "30 22 0:26 / /cgroup rw - cgroup2 cgroup2 rw");
  mine.write("cgroup/job/memory.max", team.rank() == 0 ? "1100000" : "max");
  mine.write("cgroup/job/memory.current", "100000");
  const auto world = group::Group::duplicate(team.comm(), 60);
  const std::string first = world->broadcast(mine.path(), 0);
  const symmetric::MemoryLimit limit(*world, world->same_host(),
                                     team.rank() == 1 ? first : mine.path().string());
  limit.check(team.rank() < 2 ? 490'000 : gib, "Array");
  EXPECT_TRUE(raises(out_of_memory, {"Array on rank 0", "cgroup", "1100000"},
                     [&] { limit.check(510'000, "Array"); }));
}

TEST_ON(at_least(3), Scarcity, OfDiskIsSparedPeersArraysInACoreFile) {
  if (on_device()) GTEST_SKIP() << needs_host_memory;
  const Context context = team.context({.ranks_per_node = 0});
  Array<char> array(context, mib);
  const Window<char> window(context, array);
  for (int rank = 0; rank < team.size(); ++rank) {
    EXPECT_EQ(mapping_of(window.peer(rank)).is_dumped, rank == team.rank());
  }
}

// Ranks may differ in this.
TEST_ON(at_least(3), Scarcity, HugePagesCanBeTurnedOff) {
  if (on_device()) GTEST_SKIP() << needs_host_memory;
  const Context context = team.context({.huge_pages = team.rank() != 1});
  const Array<char> array(context, 9 * mib);
  const std::int64_t huge_bytes = mapping_of(array.data()).huge_bytes;
  if (team.all(huge_bytes == 0)) GTEST_SKIP() << "this kernel makes no huge pages of shared memory";
  // A kernel that is short of them may give fewer, but none to the array's last part.
  EXPECT_LE(huge_bytes, team.rank() == 1 ? 0 : 8 * mib);
}

TEST_ON(at_least(3), Scarcity, AConstructorDoesNoMoreBesideManyPlans) {
  const Context context = team.context();
  const Layout layout = Slabs(context, {9, 4}).across(0, {.halo = {1, 1}});
  std::list<Halo<double>> plans;
  // The least of a few, since a constructor that has to add a segment does more.
  const auto bytes_allocated_beside = [&](std::size_t count) {
    while (plans.size() < count) plans.emplace_back(context, layout);
    std::size_t least = SIZE_MAX;
    for (int i = 0; i < 5; ++i) {
      const std::size_t before = scarcity.allocated_bytes;
      const Halo<double> another(context, layout);
      least = std::min(least, scarcity.allocated_bytes - before);
    }
    return least;
  };
  const std::size_t few = bytes_allocated_beside(10);
  EXPECT_LE(bytes_allocated_beside(200), few + few / 10);
}

}  // namespace
}  // namespace gridloom::testing
