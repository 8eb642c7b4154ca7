// Schedules of whole jobs, with nothing launched.
#include <numeric>

#include "schedule/exchange.hpp"
#include "schedule/fft.hpp"
#include "schedule/fusing.hpp"
#include "support/integer.hpp"
#include "unit/draws.hpp"
#include "unit/schedule_check.hpp"

namespace gridloom::schedule {
namespace {

using geometry::Placement;
using testing::Draws;
using testing::for_seeds;
using testing::ScheduleCheck;

const Abilities by_host{.chunk_bytes = 256 * kib};
const Abilities by_puts{.needs_host = false, .one_sided = true, .chunk_bytes = 32 * mib};

/// `job`, as `rank` sees it.
Machine seen_by(Machine job, int rank) {
  const int per_node = job.topology.ranks_per_node;
  const int first = rank / per_node * per_node;
  job.mapped.resize(std::min(per_node, job.topology.ranks - first));
  std::iota(job.mapped.begin(), job.mapped.end(), first);
  return job;
}

Placement pencils(const Extents& extents, const AxisList<int>& grid, int axis, int rank,
                  const LayoutOptions& options = {}) {
  return {std::make_shared<geometry::Grid>(extents, geometry::pencil_parts(grid, axis), false),
          rank, options};
}

FftProblem fft_of(const Placement& field, bool is_real) {
  FftProblem problem{.types = {8, !is_real, true},
                     .field = field,
                     .modes = field.decomposition().extents(),
                     .spectrum_extents = field.decomposition().extents(),
                     .axes = field.options().order,
                     .bases = AxisList<Basis>::filled(field.box().axes(), Basis::fourier)};
  if (is_real) {
    const int axis = problem.real_axis.emplace(problem.axes[0]);
    problem.spectrum_extents[axis] = problem.spectrum_extents[axis] / 2 + 1;
  }
  return problem;
}

/// Checks both directions on all ranks, and returns the matches of the forward one.
template <class ProblemOn>
std::int64_t check_fft(const Machine& job, std::int64_t chunk_bytes, const ProblemOn& problem_on) {
  std::array<ScheduleCheck, 2> checks;
  for (int rank = 0; rank < job.topology.ranks && !::testing::Test::HasFailure(); ++rank) {
    const Machine machine = seen_by(job, rank);
    for (Schedule& schedule : fft_schedules(problem_on(rank), machine)) {
      cut_messages(schedule, machine, chunk_bytes);
      checks[schedule.direction].add(schedule);
    }
  }
  std::ignore = checks[backward].finish();
  return checks[forward].finish();
}

TEST(Schedules, OfATransposeOn4096Ranks) {
  const Machine job{{4096, 8}, {}, Memory::device, Sync::signal, by_puts};
  const Extents extents{1000, 1031, 777};
  ScheduleCheck check;
  for (int rank = 0; rank < 4096 && !HasFailure(); ++rank) {
    const Machine machine = seen_by(job, rank);
    Schedule schedule =
        transpose_schedule(pencils(extents, {128, 32}, 1, rank, {.order = {1, 2, 0}}),
                           pencils(extents, {128, 32}, 2, rank), 8, machine);
    cut_messages(schedule, machine, 32 * kib);
    check.add(schedule);
  }
  EXPECT_EQ(check.finish(), 4096 * 31);
}

TEST(Schedules, OfAHaloOn4096Ranks) {
  const Machine job{{4096, 8}, {}, Memory::host, Sync::signal, by_host};
  const Extents halo{1, 3, 2};  // Wider than a neighbour.
  const geometry::GhostRegion ghosts{halo, halo, {0, 0, 0}, {true, true, true}};
  ScheduleCheck check;
  for (int rank = 0; rank < 4096 && !HasFailure(); ++rank) {
    const Machine machine = seen_by(job, rank);
    const Placement placement = pencils({50, 130, 200}, {64, 64}, 0, rank, {.halo = halo});
    Schedule schedule = halo_schedule(placement, ghosts, 8, machine);
    cut_messages(schedule, machine, kib);
    const Box filled{geometry::shifted(placement.box(), geometry::negated(halo)).lo,
                     geometry::shifted(placement.box(), halo).hi};
    check.add(schedule, &filled);
  }
  EXPECT_GT(check.finish(), 4096 * 8);
}

TEST(Schedules, OfAnFftOn4096Ranks) {
  const Machine job{{4096, 8}, {}, Memory::host, Sync::signal, by_host};
  const std::int64_t matches = check_fft(job, 256 * kib, [](int rank) {
    return fft_of(pencils({250, 131, 200}, {64, 64}, 0, rank), true);
  });
  EXPECT_EQ(matches, 2 * 4096 * 63 + 4 * 64 * 63);  // Two exchanges, and the handshake.
}

TEST(Schedules, OfRandomFfts) {
  for_seeds(300, [](Draws& draws) {
    const int ranks = draws.between(1, 12);
    const Extents extents = draws.list(draws.between(2, 4), 1, 14);
    const auto decomposition = draws.decomposition(extents, ranks);
    const Order order = draws.order(extents.size());
    const bool is_real = draws.coin();
    const bool transposed = draws.coin();
    const bool may_fuse = draws.coin();
    const bool on_device = draws.coin();
    const Machine job{{ranks, static_cast<int>(draws.between(1, ranks))},
                      {},
                      on_device ? Memory::device : Memory::host,
                      draws.coin() ? Sync::signal : Sync::barrier,
                      on_device ? by_puts : by_host,
                      draws.between(16, 200)};
    check_fft(job, job.asked_chunk_bytes, [&](int rank) {
      FftProblem problem = fft_of({decomposition, rank, {.order = order}}, is_real);
      problem.transposed = transposed;
      problem.may_fuse = may_fuse;
      return problem;
    });
  });
}

TEST(Schedules, TheCheckFindsACellThatIsStoredTwiceOrNever) {
  testing::CellCounts counts;
  counts.add({{0, 0}, {4, 4}}, -1);
  counts.add({{0, 0}, {4, 2}}, 1);
  testing::CellCounts overlapping = counts;
  overlapping.add({{0, 1}, {4, 3}}, 1);  // The volumes add up all the same.
  EXPECT_FALSE(overlapping.are_all_zero());
  counts.add({{0, 2}, {4, 4}}, 1);
  EXPECT_TRUE(counts.are_all_zero());
}

/// Of the exchange that leaves the node.
std::size_t slices_of(std::int64_t size, const AxisList<int>& grid) {
  const Machine job{{grid[0] * grid[1], 8}, {}, Memory::device, Sync::signal, by_puts};
  const FftProblem problem = fft_of(pencils({size, size, size}, grid, 0, 0), false);
  return fft_schedules(problem, seen_by(job, 0)).front().steps.at(1).slices.size();
}

TEST(Schedules, SliceLessWhereBlocksAreSmall) {
  EXPECT_GE(slices_of(2048, {8, 8}), 16);   // Blocks of 256 MiB.
  EXPECT_EQ(slices_of(2048, {512, 8}), 1);  // Of 64 KiB, in a pencil of 32 MiB.
}

/// Of slabs on 16 ranks, none of which maps another.
Plan plan_for_slabs(const Extents& extents, int ranks_per_node, const Abilities& transport) {
  const Machine machine{{16, ranks_per_node}, {0}, Memory::device, Sync::signal, transport};
  const FftProblem problem = fft_of(pencils(extents, {1, 16}, 0, 0), false);
  std::deque<Schedule> schedules = fft_schedules(problem, machine);
  stage_wasteful_steps(schedules, problem, machine, 1);
  return make_plan(std::move(schedules), machine, {1, 1, 0});
}

Step::Kind first_kind(const Plan& plan) { return plan.schedules.front().steps.front().kind; }

// Each rank has 1 GiB, and a slice should have 64 MiB.
TEST(Schedules, HoldNoWholePencilInSlots) {
  const Plan usual = plan_for_slabs({1024, 1024, 1024}, 1, by_puts);
  EXPECT_EQ(first_kind(usual), Step::fused);
  EXPECT_LE(usual.staging_bytes(), 257 * mib);

  const Plan taken_for_one_node = plan_for_slabs({1024, 1024, 1024}, 16, by_puts);
  EXPECT_EQ(first_kind(taken_for_one_node), Step::staged);
  EXPECT_LE(taken_for_one_node.staging_bytes(), 257 * mib);

  const Plan one_plane = plan_for_slabs({16384, 4096, 16}, 1, by_puts);
  EXPECT_EQ(first_kind(one_plane), Step::staged);
  EXPECT_LE(one_plane.staging.bytes, 257 * mib);
  EXPECT_EQ(first_kind(plan_for_slabs({16384, 4096, 16}, 1, by_host)), Step::fused);
}

}  // namespace
}  // namespace gridloom::schedule
