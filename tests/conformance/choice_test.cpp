// What `auto` takes on a cluster, and what it says. The tests share the record of what has been
// printed, so they need a run of their own, in this order.
#include <sched.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <string>

#include "support/settings.hpp"
#include "support/streams.hpp"
#include "support/variable.hpp"
#include "transport/table.hpp"

namespace gridloom::testing {
namespace {

constexpr const char* needs_stand_ins = "needs the stand-ins for NVSHMEM and NCCL";

/// A library to pose as NCCL's network plugin.
const char* plugin() { return std::getenv("GRIDLOOM_TEST_PLUGIN"); }

/// Of a host whose /dev has only `device`.
transport::Adapters adapters_with(const char* device) {
  namespace fs = std::filesystem;
  const fs::path root = fs::path(::testing::TempDir()) / ("adapters-" + std::to_string(getpid()));
  fs::create_directories(root / "dev");
  std::ofstream(root / "dev" / device).put('\n');
  const transport::Adapters adapters = transport::list_adapters(root);
  fs::remove_all(root);
  return adapters;
}

struct Outcome {
  Transport chosen;
  std::string printed;
};

/// As if each rank had a host and a GPU of its own.
Outcome choose_on(const Team& team, const char* device, MpiBuffers buffers) {
  const auto world = group::Group::duplicate(team.comm(), 60);
  const ContextOptions options = resolve(
      {.memory = Memory::device, .transport = Transport::automatic, .mpi_buffers = buffers});
  ::testing::internal::CaptureStderr();
  const Transport chosen =
      transport::choose({*world, options, 0, false, true, 1, false, adapters_with(device)}).name;
  return {chosen, ::testing::internal::GetCapturedStderr()};
}

/// Only rank 0 prints.
void expect_printed(const Team& team, const Outcome& outcome,
                    std::initializer_list<const char*> phrases) {
  for (const char* phrase : phrases) {
    EXPECT_EQ(outcome.printed.find(phrase) != std::string::npos, team.rank() == 0)
        << phrase << " in: " << outcome.printed;
  }
}

TEST_ON(all_ranks, Choice, OnSlingshotGpuAwareMpiComesBeforeNcclOverTcp) {
  if (plugin() == nullptr) GTEST_SKIP() << needs_stand_ins;
  const Outcome first = choose_on(team, "cxi0", MpiBuffers::device);
  EXPECT_EQ(first.chosen, Transport::mpi);
  expect_printed(team, first,
                 {"passed over nvshmem", "NVSHMEM_REMOTE_TRANSPORT=libfabric", "passed over nccl",
                  "libnccl-net.so", "chose mpi"});
  EXPECT_EQ(choose_on(team, "cxi0", MpiBuffers::device).printed, "");
}

TEST_ON(all_ranks, Choice, OnSlingshotNcclServesWithAPluginOrElseWarns) {
  if (plugin() == nullptr) GTEST_SKIP() << needs_stand_ins;
  const Outcome over_tcp = choose_on(team, "cxi0", MpiBuffers::pinned);
  EXPECT_EQ(over_tcp.chosen, Transport::nccl);
  expect_printed(team, over_tcp, {"uses TCP", "chose nccl"});
  const Variable with_plugin("NCCL_NET_PLUGIN", plugin());
  EXPECT_EQ(choose_on(team, "cxi0", MpiBuffers::device).chosen, Transport::nccl);
}

TEST_ON(all_ranks, Choice, NvshmemComesFirstAndAsksForASecondCore) {
  if (plugin() == nullptr) GTEST_SKIP() << needs_stand_ins;
  cpu_set_t all;
  sched_getaffinity(0, sizeof all, &all);
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  if (team.rank() == team.size() - 1) sched_setaffinity(0, sizeof one, &one);
  const Outcome outcome = choose_on(team, "null", MpiBuffers::device);
  sched_setaffinity(0, sizeof all, &all);
  EXPECT_EQ(outcome.chosen, Transport::nvshmem);
  expect_printed(team, outcome, {"chose nvshmem", "two cores"});
}

}  // namespace
}  // namespace gridloom::testing
