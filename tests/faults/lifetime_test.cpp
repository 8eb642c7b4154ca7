// Objects that die in any order, and what they leave behind.
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <iterator>

#include "device/runtime.hpp"
#include "support/gpu.hpp"
#include "support/integer.hpp"
#include "support/mpi_calls.hpp"
#include "support/team.hpp"
#include "support/trial.hpp"

namespace gridloom::testing {
namespace {

// A sanitizer holds on to freed memory.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
constexpr bool sanitized = true;
#else
constexpr bool sanitized = false;
#endif

Trial x_to_z(const Context& context, const Storage& storage = {.in_place = true}) {
  const Pencils pencils(context, {13, 11, 17});
  return Trial::transpose(context, pencils.along(0), pencils.along(2), storage);
}

struct Usage {
  std::int64_t communicators = 0;
  std::int64_t descriptors = 0;
  std::int64_t mappings = 0;
  std::int64_t resident_bytes = 0;
  std::int64_t free_device_bytes = 0;
};

/// Collective, because the ranks may share a GPU.
Usage measure(const Team& team) {
  team.barrier();
  // The stand-in's streams are threads, whose stacks stay until they have been idle for 20 ms.
  if (on_device() && gpu::is_stand_in()) sleep_for(0.1);
  Usage usage{.communicators = live_communicators()};
  usage.descriptors = std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
  std::ifstream maps("/proc/self/maps");
  usage.mappings = std::count(std::istreambuf_iterator<char>(maps), {}, '\n');
  std::int64_t all_pages = 0;
  std::int64_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> all_pages >> resident_pages;
  usage.resident_bytes = resident_pages * sysconf(_SC_PAGESIZE);
  if (on_device() && !gpu::is_stand_in()) usage.free_device_bytes = gpu::free_bytes();
  team.barrier();
  return usage;
}

/// After ten rounds to warm up, `rounds` more leave this process no larger. The margins are for
/// MPI, the allocator and cached thread stacks. At 30 rounds they are below one leak a round.
void expect_flat(const Team& team, int rounds, const std::function<void(int)>& round) {
  for (int i = 0; i < 10; ++i) round(i);
  const Usage before = measure(team);
  for (int i = 0; i < rounds; ++i) round(i);
  const Usage after = measure(team);
  EXPECT_EQ(after.communicators, before.communicators);
  EXPECT_LE(after.descriptors, before.descriptors + 2);
  EXPECT_GE(after.free_device_bytes, before.free_device_bytes - 32 * mib);
  if (sanitized) return;
  EXPECT_LE(after.mappings, before.mappings + 24);
  EXPECT_LE(after.resident_bytes, before.resident_bytes + 8 * mib);
}

/// Creates, runs and destroys a plan and its arrays. In every tenth round a rank refuses the call.
void expect_plans_flat(const Team& team, int rounds) {
  const Context context = team.context();
  const Slabs slabs(context, {24, 24, 8});
  expect_flat(team, rounds, [&](int round) {
    if (round % 10 != 3) {
      Trial::transpose(context, slabs.across(0), slabs.across(1), output_kinds[round % 10 % 3])
          .exercise(1);
      return;
    }
    Array<double> in(context, slabs.across(0));
    Array<double> out(context, team.rank() == 1 ? 1 : slabs.across(1).size());
    Transpose<double> plan(context, slabs.across(0), slabs.across(1));
    EXPECT_TRUE(raises({ErrorKind::invalid_argument, ErrorKind::peer_failed}, {"rank 1"}, [&] {
      plan.run(in, out);
      context.synchronize();
    }));
  });
}

TEST_ON(at_least(3), Leaks, NoneOverPlans) { expect_plans_flat(team, 10 * repeats(10)); }

TEST_ON(at_least(3), Slow, NoLeaksOverManyPlans) { expect_plans_flat(team, 5000); }

TEST_ON(at_least(3), Leaks, NoneOverContexts) {
  expect_flat(team, 10 * repeats(5), [&](int round) {
    Context context = team.context();
    x_to_z(context).exercise(1);
    if (round % 2 == 0) context.close();
  });
}

TEST_ON(12, Lifetimes, CreateDestroyCreateOnThreeNodes) {
  for (int round = 0; round < 2; ++round) {
    const Context context = team.context({.ranks_per_node = 4});
    const Pencils pencils(context, {13, 11, 17}, {.ranks = {4, 3}});
    for (const int axis : {0, 2, 0}) {
      Trial::transpose(context, pencils.along(1), pencils.along(axis)).exercise();
    }
  }
}

TEST_ON(at_least(3), Lifetimes, SurvivorsWorkWhateverDiesFirst) {
  // Two contexts, then a plan of each. Every order is tried once at the full repetition count.
  std::array order{0, 1, 2, 3};
  const int orders = std::min(24, repeats(24));
  for (int tried = 0; tried < orders; ++tried) {
    std::array<std::optional<Context>, 2> contexts{team.context(), team.context()};
    std::array<std::optional<Trial>, 2> trials{x_to_z(*contexts[0]), x_to_z(*contexts[1])};
    for (const int victim : order) {
      victim < 2 ? contexts[victim].reset() : trials[victim - 2].reset();
      for (std::optional<Trial>& trial : trials) {
        if (trial) trial->exercise(1);
      }
    }
    for (int i = 0; i < 24 / orders; ++i) std::next_permutation(order.begin(), order.end());
  }
}

TEST_ON(at_least(3), Lifetimes, RanksDestroyAtDifferentTimes) {
  const Context context = team.context();
  Trial survivor = x_to_z(context);
  std::array<std::optional<Trial>, 3> doomed{x_to_z(context), x_to_z(context), x_to_z(context)};
  for (std::optional<Trial>& trial : doomed) trial->exercise(1);
  for (int turn = 0; turn < 3; ++turn) {
    doomed[(team.rank() + turn) % 3].reset();
    x_to_z(context, {}).exercise(1);
    survivor.exercise(1);
  }
}

TEST_ON(at_least(3), Lifetimes, PlansAndArraysOutliveTheirContext) {
  std::optional<Context> context = team.context();
  const Slabs slabs(*context, {7, 5});
  const Layout from = slabs.across(0);
  const Layout to = slabs.across(1);
  Field in(*context, from.size() * 8, Kind::array);
  Field out(*context, to.size() * 8, Kind::array);
  Transpose<double> first(*context, from, to);
  context.reset();

  Transpose<double> moved = std::move(first);
  paint_owned(in.model(), from, {});
  in.upload();
  moved.run(in.doubles(), out.doubles());
  if (on_device()) device::synchronize({});
  paint_owned(out.model(), to, {});
  EXPECT_TRUE(out.matches_model());
}

TEST_ON(at_least(3), Lifetimes, AClosedContextKeepsItsArraysAndRefusesAllElse) {
  Context context = team.context();
  Trial trial = x_to_z(context, {});
  trial.exercise(1);
  context.close();
  EXPECT_TRUE(raises(ErrorKind::invalid_state, {}, [&] { Array<double>(context, 1); }));
  EXPECT_TRUE(raises(ErrorKind::invalid_state, {}, [&] { trial.run(); }));
  trial.check();
}

// The destructors run after `main` returns. If they hang or crash, the run fails.
TEST_ON(all_ranks, Lifetimes, APlanOutlivesMpiFinalize) {
  Trial trial = x_to_z(team.context());
  trial.exercise();
  static const Trial kept = std::move(trial);
}

// Run by killed_job.sh, which looks at what is left.
TEST_ON(all_ranks, Victim, DISABLED_IsKilledInTheMiddleOfACall) {
  Trial trial = x_to_z(team.context());
  trial.exercise();
  trial.prepare();
  if (team.rank() != 0) trial.start();
  std::puts("ready to be killed");
  std::fflush(stdout);
  team.barrier();
  std::raise(SIGKILL);
}

}  // namespace
}  // namespace gridloom::testing
