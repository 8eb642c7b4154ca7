// What is particular to contexts without MPI. The other suites run on them with --bootstrap.
#include "group/bootstrap.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <stdexcept>

#include "faults/culprit.hpp"
#include "group/messages.hpp"
#include "group/port.hpp"
#include "support/bootstrap.hpp"
#include "support/mpi_calls.hpp"
#include "support/unix_socket.hpp"
#include "transport/table.hpp"

namespace gridloom::testing {
namespace {

using enum ErrorKind;
using Gathered = std::vector<std::string>;

#define BOOTSTRAP_TEST(ranks, name)                                      \
  void bootstrap##name(const Team& team);                                \
  TEST(Bootstraps, name) {                                               \
    if (!configuration().bootstrap) GTEST_SKIP() << "needs --bootstrap"; \
    run_on(ranks, bootstrap##name);                                      \
  }                                                                      \
  void bootstrap##name([[maybe_unused]] const Team& team)

/// One that lets `change` at what `all_gather` returns.
Bootstrap changed(const Team& team, const std::function<void(Gathered&)>& change) {
  Bootstrap bootstrap = bootstrap_over(team.comm());
  bootstrap.all_gather = [change, gather = bootstrap.all_gather](const std::string& mine) {
    Gathered everyone = gather(mine);
    change(everyone);
    return everyone;
  };
  return bootstrap;
}

std::vector<std::byte> pattern(std::size_t bytes, int sender, int receiver) {
  std::vector<std::byte> made(bytes);
  for (std::size_t i = 0; i < bytes; ++i) {
    made[i] = static_cast<std::byte>((i + bytes) % 251 + sender * 16 + receiver);
  }
  return made;
}

BOOTSTRAP_TEST(all_ranks, GatherOnceAndNeverCallMpi) {
  int gathers = 0;
  std::int64_t calls = 0;
  {
    const Bootstrap bootstrap = changed(team, [&](Gathered&) {
      ++gathers;
      calls = mpi_calls();
    });
    const Context context(bootstrap, {.memory = configuration().memory});
    all_to_all(context).exercise(2);
  }
  EXPECT_EQ(gathers, 1);
  EXPECT_EQ(mpi_calls(), calls);
}

BOOTSTRAP_TEST(all_ranks, CollectivesGiveWhatEachRankCanWorkOutAlone) {
  const auto world = transport::connect(bootstrap_over(team.comm()), 60);
  const std::int64_t rank = team.rank();
  const std::int64_t size = team.size();
  const auto reduced = [&](group::Reduction reduction) {
    std::vector<std::int64_t> values(10'000, rank - 1);  // Long enough to be announced.
    world->reduce(values, reduction);
    EXPECT_EQ(std::ranges::count(values, values.back()), std::ssize(values));
    return values.back();
  };
  EXPECT_EQ(reduced(group::Reduction::min), -1);
  EXPECT_EQ(reduced(group::Reduction::max), size - 2);
  EXPECT_EQ(reduced(group::Reduction::sum), size * (size - 3) / 2);

  const std::vector<std::int64_t> squares = world->gather(-rank * rank);
  for (int each = 0; each < size; ++each) {
    EXPECT_EQ(squares[each], -each * each);
    EXPECT_EQ(world->broadcast(std::string(rank + 1, static_cast<char>('a' + rank)), each),
              std::string(each + 1, static_cast<char>('a' + each)));
  }
  const auto half = world->split(team.rank() % 2);
  EXPECT_EQ(half->rank(), rank / 2);
  EXPECT_EQ(half->gather(rank).back(), size - 1 - (size - 1 - rank) % 2);
}

BOOTSTRAP_TEST(all_ranks, MessagesOfAnyLengthMatchInOrder) {
  const auto world = transport::connect(bootstrap_over(team.comm()), 60);
  const std::array<std::size_t, 6> lengths{1'000'003, 0, 32'768, 32'769, 1, 300'000};
  std::vector<std::vector<std::byte>> sent;
  std::vector<std::vector<std::byte>> received;
  group::Messages messages(*world, nullptr);
  for (int peer = 0; peer < team.size(); ++peer) {
    for (const std::size_t bytes : lengths) {
      messages.send(peer, sent.emplace_back(pattern(bytes, team.rank(), peer)));
    }
  }
  if (team.rank() % 2 == 0) sleep_for(0.02);  // So that some arrive before they are expected.
  world->barrier();
  for (int peer = 0; peer < team.size(); ++peer) {
    for (const std::size_t bytes : lengths) messages.receive(peer, received.emplace_back(bytes));
  }
  messages.wait();
  for (std::size_t i = 0; i < received.size(); ++i) {
    const int peer = static_cast<int>(i / lengths.size());
    EXPECT_TRUE(received[i] == pattern(lengths[i % lengths.size()], peer, team.rank())) << i;
  }
}

BOOTSTRAP_TEST(3, AWrongOneFailsOnAllRanks) {
  const auto expect_refusal = [](const Bootstrap& bootstrap, const std::string& words) {
    EXPECT_TRUE(raises(invalid_argument, {words}, [&] { Context{bootstrap}; }));
  };
  expect_refusal({.rank = team.rank(), .size = 3}, "no all_gather");
  expect_refusal(changed(team, [](Gathered& all) { all.pop_back(); }), "of the 2 that");
  expect_refusal(changed(team, [](Gathered& all) { all.clear(); }), "lacks the bytes");
  expect_refusal(changed(team, [](Gathered& all) { swap(all[1], all[2]); }), "rank = 2");
  expect_refusal(changed(team, [](Gathered& all) { all[1].resize(64); }), "whole and unchanged");

  Bootstrap misnumbered = bootstrap_over(team.comm());
  if (team.rank() == culprit) misnumbered.rank = -7;
  expect_refusal(misnumbered, "rank = -7");

  const Bootstrap failing = changed(team, [](Gathered&) { throw std::domain_error("the user's"); });
  EXPECT_THROW(Context{failing}, std::domain_error);
}

BOOTSTRAP_TEST(2, TheMpiTransportIsRefused) {
  EXPECT_TRUE(raises(unsupported, {"transport = mpi", "Bootstrap"},
                     [&] { Context(bootstrap_over(team.comm()), {.transport = Transport::mpi}); }));
}

BOOTSTRAP_TEST(all_ranks, OnlySeveralHostsNeedUcx) {
  Bootstrap bootstrap = bootstrap_over(team.comm());
  const bool one_host = std::exchange(bootstrap.one_host, !bootstrap.one_host);
  if (!one_host) {
    EXPECT_TRUE(raises(unsupported, {"several hosts", "one_host"}, [&] { Context{bootstrap}; }));
    return;
  }
  const auto no_network = []() -> std::unique_ptr<group::Link> { throw Error(unsupported, ""); };
  EXPECT_EQ(group::connect(bootstrap, no_network, 60)->max(team.rank()), team.size() - 1);

  const auto count_descriptors = [&] {
    transport::connect(bootstrap, 60)->barrier();
    return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
  };
  const auto before = count_descriptors();
  EXPECT_EQ(count_descriptors(), before);
  EXPECT_EQ(group::network_link(), nullptr);
}

BOOTSTRAP_TEST(1, SocketsRefuseAnotherUserAtBothEnds) {
  UnixListener listener("test");
  constexpr uid_t nobody = 65534;
  constexpr int not_allowed = 2;
  const pid_t child = fork();
  if (child == 0) {
    if (geteuid() == nobody || seteuid(nobody) != 0) _exit(not_allowed);
    _exit(raises(unsupported, {"another user"}, [&] { connect_to(listener.address(), "test"); })
              ? EXIT_SUCCESS
              : EXIT_FAILURE);
  }
  int status = 0;
  waitpid(child, &status, 0);
  if (WEXITSTATUS(status) == not_allowed) GTEST_SKIP() << "needs the right to become another user";
  EXPECT_EQ(status, 0);
  EXPECT_FALSE(listener.accept());

  const Descriptor own = connect_to(listener.address(), "test");
  EXPECT_TRUE(listener.accept());
}

}  // namespace
}  // namespace gridloom::testing
