// The one-sided layer. Where a transport has no puts or barrier across nodes, it must say so.
#include <algorithm>
#include <cstring>
#include <limits>
#include <vector>

#include "support/streams.hpp"

namespace gridloom::testing {
namespace {

using enum ErrorKind;

constexpr const char* needs_puts = "this transport has no puts across nodes";

struct BFloat16 {
  std::uint16_t bits;
};

/// Every rank writes to the next. Parts are uneven, and hold a message between two guard elements.
template <class T = double>
struct Ring {
  explicit Ring(const Team& ranks, const ContextOptions& options = {})
      : team(ranks),
        context(team.context(options)),
        source(context, length(next)),
        inbox(context, length(me) + 2),
        window(context, inbox, {.signals = 2}) {}

  /// Of the message that `rank` receives.
  static std::int64_t length(int rank) { return 37 + 101 * rank; }

  static std::vector<T> message(int receiver, int step) {
    std::vector<T> values(length(receiver));
    const Pattern pattern{sizeof(T), static_cast<std::uint64_t>(step)};
    for (std::int64_t i = 0; i < std::ssize(values); ++i) {
      pattern.write({receiver, i}, reinterpret_cast<std::byte*>(&values[i]));
    }
    return values;
  }

  /// The same on all ranks.
  [[nodiscard]] bool reaches_all() const {
    const std::optional<Transport> transport = context.options().transport;
    if (transport != Transport::mpi && transport != Transport::nccl) return true;
    return window.peer(0) != nullptr && window.peer(team.size() - 1) != nullptr;
  }

  void load(int step) { source.copy_from(message(next, step), stream); }

  /// Whether the inbox holds that step's message between untouched guards, once the stream is idle.
  [[nodiscard]] bool holds(int step) const {
    std::vector<T> wanted = message(me, step);
    wanted.insert(wanted.begin(), T{});
    wanted.push_back(T{});
    std::vector<T> found(inbox.size());
    inbox.copy_to(found, stream);
    return std::memcmp(found.data(), wanted.data(), found.size() * sizeof(T)) == 0;
  }

  const Team& team;
  int me = team.rank();
  int next = (me + 1) % team.size();
  int previous = (me + team.size() - 1) % team.size();
  Context context;
  device::OwnedStream owned = on_device() ? device::make_stream() : nullptr;
  Stream stream = device::stream_of(owned);
  Array<T> source;
  Array<T> inbox;
  Window<T> window;
};

/// Signal 0 announces a message, and signal 1 says that it has been read. No barrier helps.
template <class T>
void pass_messages(Ring<T>& ring, int steps) {
  int wrong_steps = 0;
  for (int step = 1; step <= steps; ++step) {
    const auto count = static_cast<std::uint64_t>(step);
    ring.load(step);
    ring.window.wait({1, count - 1}, ring.stream);
    if (step % 4 == ring.me) sleep_for(1e-3);
    ring.window.put_signal(ring.next, 1, ring.source, {0, count}, ring.stream);
    ring.window.wait({0, count}, ring.stream);
    wrong_steps += ring.holds(step) ? 0 : 1;
    ring.window.put_signal(ring.previous, 0, {}, {1, count}, ring.stream);
  }
  ring.window.wait({1, static_cast<std::uint64_t>(steps)}, ring.stream);
  ring.context.synchronize(ring.stream);
  EXPECT_EQ(wrong_steps, 0) << sizeof(T) << "-byte elements";
}

TEST_ON(all_ranks, Windows, ASignalFollowsItsData) {
  Ring ring(team);
  if (!ring.reaches_all()) GTEST_SKIP() << needs_puts;
  pass_messages(ring, repeats(200));
}

template <class... Elements>
void pass_messages_of(const Team& team) {
  const auto pass = [](auto ring) { pass_messages(ring, 2); };
  (pass(Ring<Elements>(team)), ...);
}

TEST_ON(all_ranks, Windows, ElementsOfOneToSixteenBytes) {
  if (!Ring(team).reaches_all()) GTEST_SKIP() << needs_puts;
  pass_messages_of<std::uint8_t, BFloat16, std::array<char, 3>, float, std::array<double, 2>>(team);
}

TEST_ON(all_ranks, Windows, PeersOnTheNodeHavePointers) {
  Ring ring(team);
  EXPECT_EQ(ring.window.peer(ring.me), ring.inbox.data());
  const int per_node = *ring.context.options().ranks_per_node;
  for (int rank = 0; rank < team.size(); ++rank) {
    const bool is_near = per_node == 0 || rank / per_node == ring.me / per_node;
    EXPECT_EQ(ring.window.peer(rank) != nullptr, is_near) << "rank " << rank;
  }

  if (double* const theirs = ring.window.peer(ring.next)) {
    const std::vector<double> values = ring.message(ring.next, 1);
    transfer(ring.context.memory(), theirs + 1, values.data(), values.size() * sizeof(double));
  }
  team.barrier();
  EXPECT_EQ(ring.holds(1), ring.window.peer(ring.previous) != nullptr);
}

TEST_ON(all_ranks, Windows, ABarrierWaitsForALateWriterOrIsUnsupported) {
  Ring ring(team);
  if (!ring.reaches_all()) {
    EXPECT_TRUE(raises(unsupported, {"unsupported"}, [&] { ring.window.barrier(ring.stream); }));
    return;
  }
  for (int late = 0; late < team.size(); ++late) {
    ring.load(late);
    if (ring.me == late) on_device() ? gpu::delay(ring.stream, 0.03) : sleep_for(0.03);
    ring.window.put(ring.next, 1, ring.source, ring.stream);
    ring.window.barrier(ring.stream);
    EXPECT_TRUE(ring.holds(late)) << "rank " << late << " was late";
    ring.window.barrier(ring.stream);
  }
  ring.context.synchronize(ring.stream);
}

TEST_ON(all_ranks, Windows, APutLandsOrIsUnsupported) {
  Ring ring(team, {.ranks_per_node = 2});
  const auto reaches = [&](int rank) {
    return ring.reaches_all() || ring.window.peer(rank) != nullptr;
  };
  const auto put = [&] { ring.window.put_signal(ring.next, 1, ring.source, {0, 1}, ring.stream); };
  ring.load(1);
  if (reaches(ring.next)) {
    put();
  } else {
    EXPECT_TRUE(raises(unsupported, {"unsupported", "rank " + std::to_string(ring.next)}, put));
  }
  if (reaches(ring.previous)) ring.window.wait({0, 1}, ring.stream);
  EXPECT_EQ(ring.holds(1), reaches(ring.previous));
}

TEST_ON(all_ranks, Windows, TheSourceMayChangeRightAfterAPut) {
  Ring ring(team);
  if (!ring.reaches_all()) GTEST_SKIP() << needs_puts;
  for (const bool signals : {false, true}) {
    const int step = signals ? 2 : 1;
    ring.load(step);
    signals ? ring.window.put_signal(ring.next, 1, ring.source, {0, 1}, ring.stream)
            : ring.window.put(ring.next, 1, ring.source, ring.stream);
    if (on_device()) {
      device::fill_zero(ring.source.data(), ring.source.size() * 8, ring.stream);
    } else {
      std::ranges::fill(ring.source, 0);
    }
    ring.window.barrier(ring.stream);
    EXPECT_TRUE(ring.holds(step));
    ring.window.barrier(ring.stream);
  }
  ring.context.synchronize(ring.stream);
}

TEST_ON(at_least(3), Windows, AnEmptyPartStillSendsAndSignals) {
  Ring ring(team);
  if (!ring.reaches_all()) GTEST_SKIP() << needs_puts;
  Array<double> gathered(ring.context, ring.me == 1 ? team.size() : 0);
  Window<double> window(ring.context, gathered);
  ring.source.copy_from(std::vector<double>(ring.source.size(), ring.me + 1));
  window.put(1, ring.me, std::span(ring.source).first(1));
  window.put_signal(ring.next, 0, {}, {0, 1});
  window.wait({0, 1});
  window.barrier();
  std::vector<double> found(gathered.size());
  gathered.copy_to(found);
  for (int rank = 0; rank < std::ssize(found); ++rank) EXPECT_EQ(found[rank], rank + 1);
}

TEST_ON(all_ranks, Windows, BadCallsAreRefusedAndChangeNothing) {
  Ring ring(team);
  Window<double>& window = ring.window;
  const std::string me = "rank " + std::to_string(ring.me);
  const auto refused = [&](const char* word, const std::function<void()>& call) {
    EXPECT_TRUE(raises(invalid_argument, {word, me}, call));
  };
  ring.load(7);
  for (const int rank : {-1, team.size()}) {
    refused("rank =", [&] { return window.peer(rank); });
    refused("rank =", [&] { window.put(rank, 0, ring.source); });
  }
  for (const std::int64_t offset :
       std::initializer_list<std::int64_t>{-1, 3, std::numeric_limits<std::int64_t>::max()}) {
    refused("offset", [&] { window.put(ring.next, offset, ring.source); });
  }
  for (const int index : {-1, 2}) {
    refused("signal", [&] { window.put_signal(ring.next, 1, ring.source, {index, 1}); });
    refused("signal", [&] { window.wait({index, 1}); });
  }
  refused("Array", [&] { window.put(ring.next, 0, std::vector<double>(3)); });
  refused("Array", [&] { window.put(ring.next, 0, {ring.source.end() - 1, 2}); });
  refused("overlap", [&] { window.put(ring.me, 1, std::span(ring.inbox).first(2)); });

  team.barrier();
  std::vector<double> found(ring.inbox.size(), -1);
  ring.inbox.copy_to(found);
  EXPECT_EQ(found, std::vector<double>(found.size()));
  team.barrier();
  if (ring.reaches_all()) pass_messages(ring, 1);

  const Window<double> moved = std::move(window);
  EXPECT_TRUE(raises(invalid_state, {"moved"}, [&] { ring.window.barrier(); }));
}

TEST_ON(at_least(3), Windows, OneRanksBadWindowFailsEveryRank) {
  Ring ring(team);
  Array<double> foreign(team.context(), 4);
  const auto with = [&](Array<double>& array, int signals) {
    return [&, odd = &array, signals] {
      const bool is_odd = ring.me == 2;
      Window<double>(ring.context, is_odd ? *odd : ring.inbox, {.signals = is_odd ? signals : 1});
    };
  };
  EXPECT_TRUE(raises(invalid_argument, {"signals", "-1", "rank 2"}, with(ring.inbox, -1)));
  EXPECT_TRUE(raises(invalid_argument, {"context", "rank 2"}, with(foreign, 1)));
  EXPECT_TRUE(raises(mismatch, {"signals", "rank 2"}, with(ring.inbox, 2)));
  EXPECT_TRUE(raises(mismatch, {"array", "rank 2"}, with(ring.source, 1)));
}

TEST_ON(at_least(2), Windows, AWaitForASignalThatNeverComesTimesOut) {
  Ring ring(team, {.timeout = 2});
  if (ring.me == 1) {
    EXPECT_TRUE(raises(timeout, {"signal 1", "rank 1", "GRIDLOOM_TIMEOUT"}, [&] {
      ring.window.wait({1, 5}, ring.stream);
      ring.context.synchronize(ring.stream);
    }));
  }
  team.barrier();
}

TEST_ON(all_ranks, Windows, ReplayFromAGraphWithNewData) {
  if (!on_device()) GTEST_SKIP() << needs_device;
  Ring ring(team);
  const bool is_mapped = team.all(ring.window.peer(ring.next) != nullptr);
  if (!is_mapped && ring.context.options().transport != Transport::nvshmem) {
    GTEST_SKIP() << "this transport has no puts that a stream can make alone";
  }
  // A graph's values are constant, so each rank clears its own signal for the next replay.
  const auto launch = gpu::capture(ring.stream, [&] {
    ring.window.barrier(ring.stream);
    ring.window.put_signal(ring.next, 1, ring.source, {0, 1}, ring.stream);
    ring.window.wait({0, 1}, ring.stream);
    ring.window.put_signal(ring.me, 0, {}, {0, 0}, ring.stream);
  });
  for (int step = 0; step < repeats(20); ++step) {
    ring.load(step);
    if (step % team.size() == ring.me) gpu::delay(ring.stream, 0.002);
    launch(ring.stream);
    EXPECT_TRUE(ring.holds(step)) << "step " << step;
  }
}

}  // namespace
}  // namespace gridloom::testing
