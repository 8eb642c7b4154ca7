// What only NVSHMEM promises or lacks: independent peers, scarce teams, and jobs it cannot serve.
#include <algorithm>
#include <cstdlib>
#include <string>
#include <vector>

#include "api/inventory.hpp"
#include "geometry/boxes.hpp"
#include "support/streams.hpp"

namespace gridloom::testing {
namespace {

constexpr const char* needs_nvshmem = "needs GRIDLOOM_TRANSPORT=nvshmem";

Context putting_context(const Team& team, Sync sync) {
  return team.context({.sync = sync, .ranks_per_node = 1});
}

/// Whether the cells of `box` come to equal the model, as seen from a stream of their own.
bool arrives(Field& field, const Layout& layout, const Box& box) {
  std::vector<std::byte> seen(field.bytes().size());
  for (const double deadline = MPI_Wtime() + 5; MPI_Wtime() < deadline; sleep_for(1e-3)) {
    transfer(Memory::device, seen.data(), field.bytes().data(), seen.size());
    bool complete = true;
    for_each_cell(box, [&](const Extents& cell) {
      const std::int64_t at = layout.index(cell) * 8;
      complete = complete && std::equal(&seen[at], &seen[at] + 8, &field.model()[at]);
    });
    if (complete) return true;
  }
  return false;
}

TEST_ON(at_least(3), Nvshmem, ALateRankDoesNotHoldUpTheOthers) {
  if (!on_nvshmem()) GTEST_SKIP() << needs_nvshmem;
  if (!gpu::is_stand_in() && std::getenv("CUDA_DEVICE_MAX_CONNECTIONS") == nullptr) {
    GTEST_SKIP() << "needs a hardware queue for each stream: set CUDA_DEVICE_MAX_CONNECTIONS";
  }
  // Each pair exchanges more chunks than it has slots, so credits must flow past the late rank too.
  const Context context =
      team.context({.sync = Sync::signal, .ranks_per_node = 1, .chunk_bytes = 128});
  const Slabs slabs(context, {13, 17, 5});
  const Layout from = slabs.across(0);
  const Layout to = slabs.across(1);
  Field in(context, from.size() * 8, Kind::array);
  Field out(context, to.size() * 8, Kind::array);
  Transpose<double> plan(context, from, to);
  const OwnStream stream;

  for (int late = 0; late < team.size(); ++late) {
    const Pattern pattern{.seed = next_series()};
    paint_owned(in.model(), from, pattern);
    in.upload();
    out.poison();
    out.upload();
    paint_owned(out.model(), to, pattern);

    if (team.rank() != late) plan.run(in.doubles(), out.doubles(), stream);
    for (int peer = 0; peer < team.size(); ++peer) {
      if (team.rank() == late || peer == late || peer == team.rank()) continue;
      EXPECT_TRUE(arrives(out, to, geometry::intersection(to.box(), from.box(peer))))
          << "the block from rank " << peer << " waits for rank " << late;
    }
    team.barrier();
    if (team.rank() == late) plan.run(in.doubles(), out.doubles(), stream);
    context.synchronize(stream);
    EXPECT_TRUE(out.matches_model());
  }
}

/// Plans among changing sets of ranks: rows, columns, all of them, and each pair in turn.
Trial nth_plan(const Context& context, int n) {
  if (n % 2 == 0) {
    const Pencils pencils(context, {7, 6, 5});
    return Trial::transpose(context, pencils.along(n % 3), pencils.along((n + 1) % 3));
  }
  const int ranks = context.size();
  const auto all_on = [&](int rank) {
    return Layout(context, {11}, {{0}, {context.rank() == rank % ranks ? 11 : 0}});
  };
  const int sender = n / 2;
  const Layout from = all_on(sender);
  return Trial::transpose(context, from, all_on(sender + 1 + sender / ranks % (ranks - 1)));
}

TEST_ON(at_least(3), Nvshmem, FortyLivePlansHaveEnoughTeams) {
  if (!on_nvshmem()) GTEST_SKIP() << needs_nvshmem;
  const Context context = putting_context(team, Sync::barrier);
  std::vector<Trial> trials;
  trials.reserve(40);
  for (int n = 0; n < 40; ++n) trials.push_back(nth_plan(context, n));
  for (Trial& trial : trials) trial.exercise();
}

TEST_ON(at_least(3), Nvshmem, DroppedPlansReturnTheirTeams) {
  if (!on_nvshmem()) GTEST_SKIP() << needs_nvshmem;
  const Context context = putting_context(team, Sync::barrier);
  for (int n = 0; n < 200; ++n) nth_plan(context, n).exercise(1);
}

TEST_ON(at_least(3), Nvshmem, TwoPlansShareATeamOnTwoStreams) {
  if (!on_nvshmem()) GTEST_SKIP() << needs_nvshmem;
  const Context context = putting_context(team, Sync::barrier);
  const Slabs slabs(context, {13, 17, 5});
  // With no workspace to take turns at, only the team can keep the two apart.
  const TransposeOptions options{.symmetric_only = true};
  Trial there = Trial::transpose(context, slabs.across(0), slabs.across(1), {}, options);
  Trial back = Trial::transpose(context, slabs.across(1), slabs.across(0), {}, options);
  race(team, there, back);
}

/// Asking for NVSHMEM gives every rank an error that names the `remedy`, and `auto` goes without.
void expect_fallback(const Team& team, const std::string& remedy) {
  EXPECT_TRUE(raises(ErrorKind::unsupported, {remedy}, [&] {
    return team.context({.transport = Transport::nvshmem, .ranks_per_node = 1});
  }));
  const Context context = team.context({.transport = Transport::automatic, .ranks_per_node = 1});
  const Transport chosen = *context.options().transport;
  EXPECT_TRUE(chosen != Transport::nvshmem && chosen != Transport::automatic);
  nth_plan(context, 2).exercise();
}

TEST_ON(at_least(3), Nvshmem, FallsBackOnAnotherSetOfRanks) {
  if (!on_nvshmem()) GTEST_SKIP() << needs_nvshmem;
  Trial whole_job = nth_plan(putting_context(team, Sync::signal), 2);
  MPI_Comm others = MPI_COMM_NULL;
  MPI_Comm_split(team.comm(), team.rank() == 0 ? MPI_UNDEFINED : 0, team.rank(), &others);
  if (others != MPI_COMM_NULL) {
    expect_fallback(Team(others), "mpi");
    MPI_Comm_free(&others);
  }
  team.barrier();
  whole_job.exercise();
}

bool nvshmem_is_usable() {
  return std::ranges::any_of(detail::inventory(), [](const detail::Component& component) {
    return component.name == "transport nvshmem" && component.usable;
  });
}

TEST_ON(all_ranks, Nvshmem, FallsBackWhereRanksTakeTimeSlices) {
  if (!on_device()) GTEST_SKIP() << needs_device;
  if (!team.all(nvshmem_is_usable())) GTEST_SKIP() << "NVSHMEM is not usable here";
  const bool concurrent = device::properties(device::current()).concurrent_processes;
  if (team.all(concurrent || team.size() <= device::count())) {
    GTEST_SKIP() << "needs ranks that share a GPU without MPS";
  }
  expect_fallback(team, "MPS");
}

}  // namespace
}  // namespace gridloom::testing
