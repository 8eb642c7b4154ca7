// What calls promise on a GPU: they keep to their stream, never block, and replay from graphs.
#include <chrono>
#include <future>
#include <vector>

#include "device/runtime.hpp"
#include "support/gpu.hpp"
#include "support/mpi_calls.hpp"
#include "support/streams.hpp"
#include "support/team.hpp"
#include "support/trial.hpp"

namespace gridloom::testing {
namespace {

/// A copy of a trial's fields in device memory.
class Snapshot {
 public:
  explicit Snapshot(const Trial& trial) {
    for (const Field& field : trial.fields()) {
      if (field.bytes().empty()) continue;
      parts_.push_back({field.bytes(), device::allocate(std::ssize(field.bytes()))});
    }
  }

  /// Moves the fields here, and zeroes them.
  void take(Stream stream) const {
    for (const auto& [field, copy] : parts_) {
      device::copy(copy.get(), field.data(), std::ssize(field), stream);
      device::fill_zero(field.data(), std::ssize(field), stream);
    }
  }

  void put_back(Stream stream) const {
    for (const auto& [field, copy] : parts_) {
      device::copy(field.data(), copy.get(), std::ssize(field), stream);
    }
  }

 private:
  struct Part {
    Bytes field;
    device::Buffer copy;
  };
  std::vector<Part> parts_;
};

/// A transpose for each kind of output, and a halo exchange with and without the workspace.
std::vector<Trial> every_operation(const Context& context) {
  const Pencils pencils(context, {23, 19, 17});
  const Layout x = pencils.along(0, {.halo = {1, 1, 1}});
  const Layout z = pencils.along(2, {.order = {2, 0, 1}});
  std::vector<Trial> trials;
  trials.reserve(output_kinds.size() + 2);
  for (const Storage& storage : output_kinds) {
    trials.push_back(Trial::transpose(context, x, z, storage));
  }
  for (const Kind kind : {Kind::array, Kind::own}) {
    trials.push_back(
        Trial::halo(context, x, {.periodic = {true, true, true}}, {.out = kind, .fields = 2}));
  }
  return trials;
}

/// Collective. Whether no rank needs its host for these calls.
bool only_enqueue(const Team& team, const Context& context, const std::vector<Trial>& trials) {
  return std::ranges::all_of(
      trials, [&](const Trial& trial) { return only_enqueues(team, context, trial.plan()); });
}

void replay(Trial& trial, const std::function<void(Stream)>& launch, Stream stream) {
  trial.prepare();
  launch(stream);
  trial.wait(stream);
  trial.check();
}

TEST_ON(all_ranks, Streams, BetweenASlowProducerAndAConsumer) {
  if (!on_device()) GTEST_SKIP() << needs_device;
  const OwnStream stream;
  int turn = 0;
  for (Trial& trial : every_operation(team.context())) {
    const Snapshot produced(trial);
    const Snapshot consumed(trial);
    for (const bool split : {false, true}) {
      trial.prepare();
      produced.take(stream);
      if (team.rank() == turn++ % team.size()) gpu::delay(stream, split ? 0.01 : 0.05);
      produced.put_back(stream);
      if (split) {
        trial.start(stream);
        trial.plan().finish();
      } else {
        trial.run(stream);
      }
      consumed.take(stream);
      trial.wait(stream);
      // Whatever strayed from the stream lands now, and is overwritten by what the consumer saw.
      device::synchronize_device();
      consumed.put_back(stream);
      trial.wait(stream);
      trial.check();
    }
  }
}

TEST_ON(all_ranks, Streams, FinishInAnotherStream) {
  if (!on_device()) GTEST_SKIP() << needs_device;
  const OwnStream first;
  const OwnStream second;
  for (Trial& trial : every_operation(team.context())) {
    trial.prepare();
    if (team.rank() == 0) gpu::delay(first, 0.01);
    trial.start(first);
    trial.plan().finish(second);
    trial.wait(second);
    trial.check();
  }
}

TEST_ON(all_ranks, Streams, TwoPlansOnTwoStreams) {
  if (!on_device()) GTEST_SKIP() << needs_device;
  std::vector<Trial> trials = every_operation(team.context());
  for (std::size_t i = 0; i < trials.size(); ++i) {
    race(team, trials[i], trials[(i + 2) % trials.size()]);
  }
  race(team, trials[1], trials[2]);
}

TEST_ON(all_ranks, Streams, OnePlanOnTwoStreams) {
  if (!on_device()) GTEST_SKIP() << needs_device;
  for (Trial& trial : every_operation(team.context())) {
    Trial twin = trial.with({.out = Kind::by_rank});
    race(team, trial, twin);
  }
}

/// `enqueue` returns, with no MPI call, while `stream` is held back.
void expect_only_enqueued(Stream stream, const std::function<void()>& enqueue) {
  gpu::Gate gate(stream);
  std::promise<void> enqueued;
  // Opens the gate in any case, so that a call that blocks fails the test instead of hanging it.
  std::future<bool> in_time = std::async(std::launch::async, [&gate, done = enqueued.get_future()] {
    const bool ready = done.wait_for(std::chrono::seconds(10)) == std::future_status::ready;
    gate.open();
    return ready;
  });
  const std::int64_t calls = mpi_calls();
  enqueue();
  EXPECT_EQ(mpi_calls(), calls);
  EXPECT_FALSE(device::is_idle(stream));
  enqueued.set_value();
  EXPECT_TRUE(in_time.get()) << "a call waited for its stream";
}

TEST_ON(all_ranks, Streams, RunNeitherBlocksNorCallsMpi) {
  if (!on_device()) GTEST_SKIP() << needs_device;
  const Context context = team.context();
  std::vector<Trial> trials = every_operation(context);
  if (!only_enqueue(team, context, trials)) GTEST_SKIP() << needs_host;
  const OwnStream stream;
  for (Trial& trial : trials) trial.prepare();
  expect_only_enqueued(stream, [&] {
    for (Trial& trial : trials) trial.run(stream);
  });
  context.synchronize(stream);
  for (Trial& trial : trials) trial.check();
}

TEST_ON(all_ranks, Streams, AHundredCallsReturnBehindABlockedStream) {
  if (!on_device()) GTEST_SKIP() << needs_device;
  const Context context = team.context();
  std::vector<Trial> trials = every_operation(context);
  if (!only_enqueue(team, context, trials)) GTEST_SKIP() << needs_host;
  const OwnStream stream;
  // A transpose and a halo exchange into arrays, which give the same result however often they run.
  for (Trial* trial : {&trials.front(), &trials[output_kinds.size()]}) {
    trial->prepare();
    expect_only_enqueued(stream, [&] {
      for (int call = 0; call < 100; ++call) trial->run(stream);
    });
    trial->wait(stream);
    trial->check();
  }
}

TEST_ON(all_ranks, Graphs, ReplayWithNewDataBetweenOrdinaryCalls) {
  if (!on_device()) GTEST_SKIP() << needs_device;
  const Context context = team.context();
  std::vector<Trial> trials = every_operation(context);
  if (!only_enqueue(team, context, trials)) GTEST_SKIP() << needs_host;
  const OwnStream stream;
  for (Trial& trial : trials) {
    const auto launch = gpu::capture(stream, [&] { trial.run(stream); });
    for (int round = 0; round < repeats(10); ++round) {
      replay(trial, launch, stream);
      if (round % 2 == 1) trial.exercise(1);
    }
  }
}

TEST_ON(all_ranks, Graphs, ReplayAfterTheWorkspaceHasGrown) {
  if (!on_device()) GTEST_SKIP() << needs_device;
  const Context context = team.context();
  std::vector<Trial> trials = every_operation(context);
  if (!only_enqueue(team, context, trials)) GTEST_SKIP() << needs_host;
  const OwnStream stream;
  const auto launch = gpu::capture(stream, [&] {
    for (Trial& trial : trials) trial.start(stream);
    for (Trial& trial : trials) trial.plan().finish();
  });
  const auto replay_all = [&] {
    for (Trial& trial : trials) trial.prepare();
    launch(stream);
    context.synchronize(stream);
    for (Trial& trial : trials) trial.check();
  };
  replay_all();

  const std::int64_t before = context.workspace_bytes();
  const Slabs large(context, {1024, 512 * std::int64_t{team.size()}});
  const Transpose<double> grower(context, large.across(0), large.across(1));
  EXPECT_GT(context.workspace_bytes(), before);
  // A constructor releases what has been retired, which must not include the graph's workspace.
  const Array<double> collector(context, 1);
  replay_all();
  replay_all();
}

}  // namespace
}  // namespace gridloom::testing
