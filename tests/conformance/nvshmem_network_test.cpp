// NVSHMEM promises less on some networks and GPUs than on others. The stand-in imitates each, and
// every call here has new data.
#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "fft/fft_trial.hpp"
#include "support/shared_library.hpp"
#include "support/streams.hpp"
#include "support/variable.hpp"

namespace gridloom::testing {
namespace {

constexpr const char* needs_stand_in = "needs the stand-in NVSHMEM, with a GPU for each rank";

bool has_imitated_network() {
  return on_nvshmem() && gpu::is_stand_in() && std::getenv("GRIDLOOM_STANDIN_OWN_GPUS") != nullptr;
}

std::int64_t calls_of(const char* function) {
  const SharedLibrary library({SharedLibrary::loaded_path("libnvshmem_host")});
  return library.require<std::int64_t(const char*)>("gridloom_standin_nvshmem_calls")(function);
}

struct NetworkSetting {
  const char* variable;
  const char* value;
};

constexpr NetworkSetting one_queue_pair{"NVSHMEM_REMOTE_TRANSPORT", "ibrc"};
constexpr std::array other_networks{
    NetworkSetting{"NVSHMEM_REMOTE_TRANSPORT", "libfabric"},
    NetworkSetting{"NVSHMEM_REMOTE_TRANSPORT", "ucx"},
    NetworkSetting{"NVSHMEM_IB_NUM_RC_PER_DEVICE", "4"},
    NetworkSetting{"NVSHMEM_IB_ENABLE_IBGDA", "1"},
};

void on_every_network(const std::function<void()>& body) {
  const auto on = [&](const NetworkSetting& setting) {
    SCOPED_TRACE(std::string(setting.variable) + "=" + setting.value);
    const Variable network(setting.variable, setting.value);
    body();
  };
  on(one_queue_pair);
  std::ranges::for_each(other_networks, on);
}

Trial all_to_all_on(const Context& context) {
  const Slabs slabs(context, {13, 17, 5});
  return Trial::transpose(context, slabs.across(0), slabs.across(1));
}

void exchange_in(const Team& team, Sync sync) {
  all_to_all_on(team.context({.sync = sync})).exercise(3);
  all_to_all_on(team.context({.sync = sync, .chunk_bytes = 256})).exercise(2);
}

/// Each rank writes to the next: first with a signal, and then before a barrier.
void put_around(const Team& team) {
  const Context context = team.context();
  constexpr int length = 64;
  Array<int> source(context, length);
  Array<int> inbox(context, length);
  Window<int> window(context, inbox);
  const int next = (team.rank() + 1) % team.size();
  const auto load = [&](int step) { source.copy_from(std::vector(length, step)); };
  const auto holds = [&](int step) {
    std::vector<int> found(length);
    inbox.copy_to(found);
    window.barrier();
    return found == std::vector(length, step);
  };

  load(1);
  window.put_signal(next, 0, source, {0, 1});
  window.wait({0, 1});
  EXPECT_TRUE(holds(1)) << "after a signal";
  load(2);
  window.put(next, 0, source);
  window.barrier();
  EXPECT_TRUE(holds(2)) << "after a barrier";
  context.synchronize();
}

TEST_ON(all_ranks, Networks, ASignalNeverOvertakesItsData) {
  if (!has_imitated_network()) GTEST_SKIP() << needs_stand_in;
  on_every_network([&] { exchange_in(team, Sync::signal); });
}

TEST_ON(all_ranks, Networks, ABarrierNeverOvertakesTheData) {
  if (!has_imitated_network()) GTEST_SKIP() << needs_stand_in;
  on_every_network([&] {
    exchange_in(team, Sync::barrier);
    put_around(team);
  });
}

TEST_ON(all_ranks, Networks, DataIsFlushedWhereTheGpuNeedsIt) {
  if (!has_imitated_network()) GTEST_SKIP() << needs_stand_in;
  const Variable gpu("GRIDLOOM_STANDIN_GPU", "ampere");
  on_every_network([&] {
    exchange_in(team, Sync::signal);
    exchange_in(team, Sync::barrier);
    put_around(team);
  });
  const Variable bypass("NVSHMEM_BYPASS_FLUSH", "1");
  exchange_in(team, Sync::signal);
}

TEST_ON(all_ranks, Networks, OneFlushServesAllPeersOfARound) {
  if (!has_imitated_network()) GTEST_SKIP() << needs_stand_in;
  const auto flushes_on = [&](const char* model) {
    const Variable gpu("GRIDLOOM_STANDIN_GPU", model);
    Trial trial = all_to_all_on(team.context({.sync = Sync::signal}));
    const std::int64_t before = calls_of("nvshmemx_uint64_wait_until_on_stream");
    trial.exercise(5);
    return calls_of("nvshmemx_uint64_wait_until_on_stream") - before;
  };
  EXPECT_EQ(flushes_on("ampere"), 5);
  EXPECT_EQ(flushes_on("hopper"), 0);
}

TEST_ON(all_ranks, Networks, PutsDoNotBlockWhereTheyKeepTheirOrder) {
  if (!has_imitated_network()) GTEST_SKIP() << needs_stand_in;
  Trial trial = all_to_all_on(team.context({.sync = Sync::signal}));
  const std::int64_t before = calls_of("nvshmemx_putmem_signal_nbi_on_stream");
  trial.exercise(1);
  EXPECT_EQ(calls_of("nvshmemx_putmem_signal_nbi_on_stream") - before, team.size() - 1);
}

// On the first network, a put reads its slot only when it lands.
TEST_ON(all_ranks, Networks, AnFftStoresInNoSlotThatAPutStillReads) {
  if (!has_imitated_network()) GTEST_SKIP() << needs_stand_in;
  const Variable network(one_queue_pair.variable, one_queue_pair.value);
  const Variable slow("GRIDLOOM_STANDIN_NVSHMEM_DELAY_MS", team.rank() == 0 ? "20" : "1");
  for (const Sync sync : {Sync::signal, Sync::barrier}) {
    const Context context = team.context({.sync = sync, .chunk_bytes = 64});
    FftTrial(context, Slabs(context, {8, 6, 5 * team.size()}).across(2), complex_double).exercise();
  }
}

TEST_ON(all_ranks, Networks, AGpuThatNothingFlushesTakesAnotherTransport) {
  if (!has_imitated_network()) GTEST_SKIP() << needs_stand_in;
  const Variable gpu("GRIDLOOM_STANDIN_GPU", "grace");
  EXPECT_TRUE(raises(ErrorKind::unsupported, {"chip-to-chip", "GRIDLOOM_FLUSH=never"},
                     [&] { return team.context(); }));
  const Context context = team.context({.transport = Transport::automatic});
  EXPECT_NE(context.options().transport, Transport::nvshmem);
  all_to_all_on(context).exercise();
}

TEST_ON(all_ranks, Networks, NvshmemOpensNoNccl) {
  if (!has_imitated_network()) GTEST_SKIP() << needs_stand_in;
  const Context context = team.context();
  EXPECT_EQ(calls_of("ncclCommInitRank"), 0);
}

}  // namespace
}  // namespace gridloom::testing
