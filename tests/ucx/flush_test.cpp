// Counts the flushes of the receive path.
#include <fmt/core.h>

#include "group/progress.hpp"
#include "support/trial.hpp"
#include "transport/ucx/flusher.hpp"
#include "transport/ucx/ucx.hpp"
#include "ucx/rig.hpp"

namespace gridloom::testing {
namespace {

using namespace transport::ucx;
using device::FlushDecision;

constexpr const char* needs_both = "needs GRIDLOOM_TRANSPORT=ucx and --memory=device";

/// Checks that `receive` flushes once for each batch by `method`, and returns how many there were.
std::int64_t expect_flushes(FlushDecision::Method method, const std::function<void()>& receive) {
  FlushCounts& counts = flush_counts();
  counts.batches = counts.driver_calls = counts.read_backs = 0;
  receive();
  const std::int64_t batches = counts.batches;
  EXPECT_GT(batches, 0);
  EXPECT_EQ(counts.driver_calls, method == FlushDecision::driver_call ? batches : 0);
  EXPECT_EQ(counts.read_backs, method == FlushDecision::read_back ? batches : 0);
  return batches;
}

TEST_ON(4, UcxFlushes, APlanFollowsTheSetting) {
  if (!is_ucx_run() || !on_device()) GTEST_SKIP() << needs_both;
  for (const Flush setting : {Flush::always, Flush::automatic, Flush::never}) {
    const Context context = team.context({.ranks_per_node = 1, .flush = setting});
    const Slabs slabs(context, {32, 32, 32});
    Trial trial = Trial::transpose(context, slabs.across(0), slabs.across(1));
    const FlushDecision decision =
        device::decide_flush(setting, device::properties(device::current()), device_path());
    const std::int64_t batches = expect_flushes(decision.method, [&] { trial.exercise(10); });
    EXPECT_LE(batches, 30);
    if (team.rank() != 0) continue;
    fmt::print("30 arrivals in {} memory, {} batches, {} flushes: {}\n",
               Worker::instance().device_memory() ? "GPU" : "pinned", batches,
               flush_counts().driver_calls + flush_counts().read_backs, decision.reason);
  }
}

TEST_ON(2, UcxFlushes, AWindowFlushesBeforeItsWaitEnds) {
  if (!is_ucx_run() || !on_device()) GTEST_SKIP() << needs_both;
  const Context context = team.context({.ranks_per_node = 1, .flush = Flush::always});
  Array<double> array(context, 2);
  Window<double> window(context, array);
  const FlushDecision decision =
      device::decide_flush(Flush::always, device::properties(device::current()), device_path());
  expect_flushes(decision.method, [&] {
    window.put_signal(1 - team.rank(), 1, std::span(array).first(1), {0, 1});
    window.wait({0, 1});
  });
}

TEST_ON(2, UcxFlushes, ArrivalsThatComeTogetherShareOne) {
  if (!is_ucx_run() || !on_device()) GTEST_SKIP() << needs_both;
  constexpr int slots = 4;
  const transport::Message message{1 - team.rank(), 256, 1};
  for (const auto method : {FlushDecision::driver_call, FlushDecision::read_back}) {
    TimedWork rig(team, Memory::device);
    rig.fabric.flush = method;
    const auto channel = make_channel(rig.fabric, {0, {message.peer}, slots, slots, message.bytes});
    for (int slot = 0; slot < slots; ++slot) {
      if (team.rank() == 0) {
        channel->send(slot, channel->send_buffer(slot), message);
      } else {
        channel->receive(slot, channel->receive_buffer(slot), message);
      }
    }
    for (int slot = 0; slot < slots && team.rank() == 0; ++slot) {
      EXPECT_TRUE(group::wait_until([&] { return channel->is_sent(slot); }, 10));
    }
    rig.world->barrier();  // The receiver takes the puts in here, and does not look at them.
    if (team.rank() == 1) {
      sleep_for(0.05);
      const auto receive_all = [&] {
        for (int slot = 0; slot < slots; ++slot) EXPECT_TRUE(channel->is_received(slot));
      };
      EXPECT_EQ(expect_flushes(method, receive_all), 1);
    }
    channel->release();
  }
}

}  // namespace
}  // namespace gridloom::testing
