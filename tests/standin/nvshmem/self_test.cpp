// Shows that the stand-in NVSHMEM rejects and holds back what it should. Each job is a set of
// forked processes, since NVSHMEM starts once in a process and its refusals end it.
#include <gtest/gtest.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <functional>
#include <numeric>

#include "device/runtime.hpp"
#include "standin/nvshmem/counters.hpp"
#include "standin/streams.hpp"
#include "transport/nvshmem/finder.hpp"
#include "transport/nvshmem/headers.hpp"

#define CALL(name) GRIDLOOM_SYMBOL(transport::nvshmem::find().library, name)
// GoogleTest's own checks print nothing inside a death test.
#define REQUIRE(condition) require(condition, #condition)
#define EXPECT_JOB(ranks, body) EXPECT_EXIT(run_job(ranks, body), ::testing::ExitedWithCode(0), "")

namespace gridloom {
namespace {

using Word = std::uint64_t;
/// Gets its rank, and `word_count` symmetric words that nothing has written yet.
using Body = std::function<void(int rank, Word* words)>;

constexpr int word_count = 64;
constexpr Word fresh = 0xcdcdcdcdcdcdcdcd;

void require(bool holds, const char* condition) {
  if (holds) return;
  std::fprintf(stderr, "this does not hold: %s\n", condition);
  std::_Exit(1);
}

void finish_stream() { device::synchronize(Stream()); }

void barrier(nvshmem_team_t team = NVSHMEM_TEAM_WORLD) {
  CALL(nvshmemx_barrier_on_stream)(team, nullptr);
  finish_stream();
}

std::pair<nvshmem_team_t, nvshmem_team_t> split(int width) {
  nvshmem_team_t row = NVSHMEM_TEAM_INVALID;
  nvshmem_team_t column = NVSHMEM_TEAM_INVALID;
  CALL(nvshmem_team_split_2d)(NVSHMEM_TEAM_WORLD, width, nullptr, 0, &row, nullptr, 0, &column);
  return {row, column};
}

void deliver_only_when_forced() { setenv("GRIDLOOM_STANDIN_NVSHMEM_DELAY_MS", "1000000", 1); }

[[noreturn]] void run_job(int ranks, const Body& body) {
  alarm(30);
  nvshmemx_uniqueid_t id = NVSHMEMX_UNIQUEID_INITIALIZER;
  CALL(nvshmemx_get_uniqueid)(&id);
  int rank = ranks - 1;
  while (rank > 0 && fork() != 0) --rank;
  prctl(PR_SET_PDEATHSIG, SIGKILL);

  nvshmemx_init_attr_t attributes = NVSHMEMX_INIT_ATTR_INITIALIZER;
  CALL(nvshmemx_set_attr_uniqueid_args)(rank, ranks, &id, &attributes);
  CALL(nvshmemx_hostlib_init_attr)(NVSHMEMX_INIT_WITH_UNIQUEID, &attributes);
  body(rank, static_cast<Word*>(CALL(nvshmem_align)(256, word_count * sizeof(Word))));
  for (int status = 0; wait(&status) > 0;) REQUIRE(status == 0);
  std::_Exit(0);
}

TEST(StandinNvshmem, RejectsAddressesOutsideTheHeap) {
  Word local = 0;
  const Body source = [&](int, Word* words) {
    CALL(nvshmemx_putmem_on_stream)(words, &local, 8, 0, nullptr);
  };
  const Body destination = [](int, Word* words) {
    CALL(nvshmemx_putmem_nbi_on_stream)(words + word_count - 1, words, 9, 0, nullptr);
  };
  const Body signal = [&](int, Word*) {
    CALL(nvshmemx_signal_op_on_stream)(&local, 1, NVSHMEM_SIGNAL_SET, 0, nullptr);
  };
  EXPECT_DEATH(run_job(1, source), "the source.*outside the heap");
  EXPECT_DEATH(run_job(1, destination), "the destination.*outside the heap");
  EXPECT_DEATH(run_job(1, signal), "the signal.*outside the heap");
}

TEST(StandinNvshmem, RejectsUnequalSizes) {
  const Body body = [](int rank, Word*) { CALL(nvshmem_align)(256, 100 + rank); };
  EXPECT_DEATH(run_job(2, body), "unequal collective calls");
}

TEST(StandinNvshmem, RejectsTwoBarriersOfATeamAtOnce) {
  const Body body = [](int rank, Word*) {
    if (rank == 1) pause();
    const device::OwnedStream other = device::make_stream();
    CALL(nvshmemx_barrier_on_stream)(NVSHMEM_TEAM_WORLD, static_cast<cudaStream_t>(other.get()));
    barrier();
  };
  EXPECT_DEATH(run_job(2, body), "two barriers of team 0 at once");
}

TEST(StandinNvshmem, RunsOutOfTeamsUnlessTheyAreDestroyed) {
  const Body hoards = [](int, Word*) {
    for (int i = 0; i < 8; ++i) split(1);
  };
  const Body returns = [](int rank, Word*) {
    for (int i = 0; i < 20; ++i) {
      const auto [row, column] = split(1 + i % 4);
      REQUIRE(CALL(gridloom_standin_nvshmem_live_teams)() == 2);
      if (rank <= i % 4) barrier(row);  // The other rows take no part.
      barrier(column);
      for (const nvshmem_team_t team : {row, column}) CALL(nvshmem_team_destroy)(team);
    }
    REQUIRE(CALL(gridloom_standin_nvshmem_calls)("nvshmem_team_destroy") == 40);
  };
  EXPECT_DEATH(run_job(1, hoards), "no more teams");
  EXPECT_JOB(4, returns);
}

TEST(StandinNvshmem, HoldsPutsBackAndReadsOnlyABlockingOneAtOnce) {
  const Body body = [](int, Word* words) {
    deliver_only_when_forced();
    words[0] = 1;
    CALL(nvshmemx_putmem_on_stream)(words + 1, words, 8, 0, nullptr);
    CALL(nvshmemx_putmem_nbi_on_stream)(words + 2, words, 8, 0, nullptr);
    finish_stream();
    REQUIRE(words[1] == fresh && words[2] == fresh);
    words[0] = 2;
    CALL(nvshmemx_quiet_on_stream)(nullptr);
    finish_stream();
    REQUIRE(words[1] == 1 && words[2] == 2);
  };
  EXPECT_JOB(1, body);
}

TEST(StandinNvshmem, LetsPutsOvertakeEachOther) {
  // Delivered in order, this chain of puts would carry the first word all the way along.
  const Body body = [](int, Word* words) {
    deliver_only_when_forced();
    std::iota(words, words + word_count, 0);
    for (int i = 1; i < word_count; ++i) {
      CALL(nvshmemx_putmem_nbi_on_stream)(words + i, words + i - 1, 8, 0, nullptr);
    }
    barrier();
    REQUIRE(words[1] == 0 && words[word_count - 1] != 0);
  };
  EXPECT_JOB(1, body);
}

TEST(StandinNvshmem, DeliversDataAndSignalWithNoQuietAlsoFromAGraph) {
  const Body body = [](int rank, Word* words) {
    Word* const sent = words;
    Word* const received = words + 1;
    Word* const signal = words + 2;
    const auto replay = standin::capture(Stream(), [&] {
      CALL(nvshmemx_putmem_signal_nbi_on_stream)
      (received, sent, 8, signal, 1, NVSHMEM_SIGNAL_SET, 1 - rank, nullptr);
      CALL(nvshmemx_signal_wait_until_on_stream)(signal, NVSHMEM_CMP_EQ, 1, nullptr);
    });
    for (Word round = 10; round < 50; round += 10) {
      *signal = 0;
      *sent = round + rank;
      barrier();
      replay(Stream());
      finish_stream();
      REQUIRE(*received == round + 1 - rank);
      barrier();
    }
  };
  EXPECT_JOB(2, body);
}

/// Rank 0 sends words 0 and 1 into words 2 and 3 of rank 1, with word 4 as the signal.
template <class Put>
void send_pair(int rank, Word* words, Put put) {
  words[0] = words[1] = 7;
  barrier();
  if (rank == 0) put(words + 2, words, 16, words + 4, 1, NVSHMEM_SIGNAL_SET, 1, nullptr);
  if (rank == 1) CALL(nvshmemx_signal_wait_until_on_stream)(words + 4, NVSHMEM_CMP_EQ, 1, nullptr);
  finish_stream();
}

TEST(StandinNvshmem, LetsTheSignalOfANonBlockingPutOvertakeItsTail) {
  const Body body = [](int rank, Word* words) {
    setenv("NVSHMEM_REMOTE_TRANSPORT", "ucx", 1);
    setenv("GRIDLOOM_STANDIN_NVSHMEM_DELAY_MS", "200", 1);
    send_pair(rank, words, CALL(nvshmemx_putmem_signal_nbi_on_stream));
    REQUIRE(rank == 0 || (words[2] == 7 && words[3] == fresh));
    CALL(nvshmem_align)(256, 8);  // Unlike a barrier, this makes no quiet.
    barrier();
    REQUIRE(rank == 0 || words[3] == 7);
  };
  EXPECT_JOB(2, body);
}

TEST(StandinNvshmem, HidesDataUntilAFlushThatOnlyInfiniBandMakes) {
  const Body body = [](int rank, Word* words) {
    const auto wait_on_word = [&] {
      CALL(nvshmemx_uint64_wait_until_on_stream)(words + 4, NVSHMEM_CMP_GE, 0, nullptr);
      finish_stream();
    };
    setenv("GRIDLOOM_STANDIN_GPU", "ampere", 1);
    setenv("NVSHMEM_REMOTE_TRANSPORT", "libfabric", 1);
    send_pair(rank, words, CALL(nvshmemx_putmem_signal_on_stream));
    wait_on_word();
    barrier();
    REQUIRE(words[2] == fresh);
    setenv("NVSHMEM_REMOTE_TRANSPORT", "ibrc", 1);
    wait_on_word();
    REQUIRE(rank == 0 || (words[2] == 7 && words[3] == 7));
  };
  EXPECT_JOB(2, body);
}

TEST(StandinNvshmem, DiesWhenItsHeapCannotGrow) {
  const Body body = [](int, Word*) {
    setenv("NVSHMEM_MAX_MEMORY_PER_GPU", "1024M", 1);
    CALL(nvshmem_align)(256, std::size_t{512} << 20);
  };
  EXPECT_DEATH(run_job(1, body), "cannot grow");
}

TEST(StandinNvshmem, MapsOnlyItsOwnNodeAsDeviceMemory) {
  const Body body = [](int rank, Word* words) {
    words[0] = rank;
    barrier();
    const auto* neighbour = static_cast<Word*>(CALL(nvshmem_ptr)(words, rank ^ 1));
    REQUIRE(neighbour != nullptr && *neighbour == Word(rank ^ 1));
    REQUIRE(device::locate(neighbour).kind == device::Location::device);
    REQUIRE(CALL(nvshmem_ptr)(words, rank ^ 2) == nullptr);
    CALL(nvshmem_free)(words);
    REQUIRE(CALL(nvshmem_ptr)(words, rank ^ 1) == nullptr);
  };
  setenv("GRIDLOOM_STANDIN_NVSHMEM_NODE", "2", 1);
  EXPECT_JOB(4, body);
  unsetenv("GRIDLOOM_STANDIN_NVSHMEM_NODE");
}

TEST(StandinNvshmem, ReportsTheVersionThatItIsGiven) {
  const Body body = [](int, Word*) {
    REQUIRE(to_string(transport::nvshmem::find().version) == "3.1.7");
  };
  setenv("GRIDLOOM_STANDIN_NVSHMEM_VERSION", "3.1.7", 1);
  EXPECT_JOB(1, body);
  unsetenv("GRIDLOOM_STANDIN_NVSHMEM_VERSION");
}

}  // namespace
}  // namespace gridloom
