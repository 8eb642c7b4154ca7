#include "schedule/stages.hpp"

#include "geometry/process_grid.hpp"
#include "schedule/fft.hpp"
#include "schedule/rows.hpp"
#include "unit/draws.hpp"

namespace gridloom::schedule {
namespace {

using testing::Draws;

geometry::Placement cut_pencils(Draws& draws, const Extents& extents, const AxisList<int>& grid,
                                int axis) {
  const AxisList<int> parts = geometry::pencil_parts(grid, axis);
  Cuts cuts(3);
  for (int a = 0; a < 3; ++a) {
    cuts[a] = {0};
    for (int part = 1; part < parts[a]; ++part) cuts[a].push_back(2 * part + draws.between(-1, 0));
    cuts[a].push_back(extents[a]);
  }
  const geometry::Grid even(extents, parts, false);
  return {std::make_shared<geometry::Grid>(even.cut(extents, cuts)), 0, {}};
}

/// Of complex cells, on rank 0 of a grid with so many `parts` along each axis.
FftProblem complex_problem(const Extents& extents, const AxisList<int>& parts,
                           const AxisList<int>& axes) {
  return {.types = {8, true, true},
          .field = {std::make_shared<geometry::Grid>(extents, parts, false), 0, {}},
          .modes = extents,
          .spectrum_extents = extents,
          .axes = axes,
          .bases = AxisList<Basis>::filled(3, Basis::fourier)};
}

TEST(Stages, CutPencilsReachAGivenSpectrumWithinTheRowsAndColumnsOfTheirGrid) {
  testing::for_seeds(100, [](Draws& draws) {
    const AxisList<int> grid{static_cast<int>(draws.between(2, 4)),
                             static_cast<int>(draws.between(2, 4))};
    const int whole = draws.coin() ? 0 : 2;
    const Extents extents = draws.list(3, 16, 40);
    Extents modes = extents;
    modes[whole] = extents[whole] / 2 + 1;
    const FftProblem problem{.types = {8, false, true},
                             .field = cut_pencils(draws, extents, grid, whole),
                             .modes = extents,
                             .spectrum_extents = modes,
                             .axes = {0, 1, 2},
                             .bases = AxisList<Basis>::filled(3, Basis::fourier),
                             .real_axis = whole,
                             .spectrum = cut_pencils(draws, modes, grid, 2 - whole)};

    const std::vector<Stage> stages = find_stages(problem, Memory::host);
    ASSERT_EQ(stages.size(), 3U);
    for (int rank = 0; rank < grid[0] * grid[1]; ++rank) {
      const Box middle = stages[1].entry.decomposition->box(rank);
      for (const int peer : stages[0].exit.decomposition->owners(middle)) {
        EXPECT_EQ(whole == 0 ? peer % grid[1] : peer / grid[1],
                  whole == 0 ? rank % grid[1] : rank / grid[1]);
      }
      for (const int peer : stages[2].entry.decomposition->owners(middle)) {
        EXPECT_EQ(whole == 0 ? peer / grid[1] : peer % grid[1],
                  whole == 0 ? rank / grid[1] : rank % grid[1]);
      }
    }
  });
}

TEST(Stages, OnAGpuCrossAPlaneWithVeryLongLinesOnlyInStrips) {
  const auto stages = [](std::int64_t n, int real_bytes) {
    FftProblem problem = complex_problem({8192, n, 4}, {1, 1, 4}, {0, 1, 2});
    problem.types.real_bytes = real_bytes;
    return find_stages(problem, Memory::device).size();
  };
  EXPECT_EQ(stages(4096, 8), 2U);
  EXPECT_EQ(stages(8192, 8), 3U);
  EXPECT_EQ(stages(8192, 4), 2U);
  EXPECT_EQ(stages(16384, 4), 3U);
}

TEST(Stages, OnAGpuLeaveRowsAlongLongLinesAndAcrossVeryShortOnes) {
  const auto rows = [](const Extents& extents) {
    const Schedule there =
        fft_schedules(complex_problem(extents, {1, 1, 4}, {0, 1, 2}),
                      {{4, 4}, {0, 1, 2, 3}, Memory::device, Sync::signal, {}}, {})[forward];
    return std::pair(there.steps[0].to.options().order[0], there.out.placement.options().order[0]);
  };
  EXPECT_EQ(rows({256, 256, 256}), std::pair(0, 2));
  EXPECT_EQ(rows({256, 1024, 256}), std::pair(1, 2));
  EXPECT_EQ(rows({256, 1020, 256}), std::pair(0, 2)) << "owners would share sectors";
  EXPECT_EQ(rows({256, 256, 8}), std::pair(1, 1));
}

TEST(Stages, MeetInRowsThatStartOnCacheLinesOnEveryRank) {
  const SharedDecomposition uneven =
      std::make_shared<geometry::Grid>(Extents{257, 4}, AxisList<int>{2, 1}, false);
  for (const auto& [memory, line_bytes] : {std::pair{Memory::host, 64}, {Memory::device, 128}}) {
    for (const int rank : {0, 1}) {
      const geometry::Placement rows = in_workspace(uneven, rank, {0, 1}, 8, memory);
      EXPECT_EQ(rows.view(rows.box()).strides[1] * 8 % line_bytes, 0);
    }
  }
}

TEST(Stages, ASolveAlongAWholeAxisAddsNoExchangeAndOnTheHostNoPass) {
  FftProblem problem = complex_problem({32, 32, 16}, {1, 4, 1}, {0, 1});
  for (const Memory memory : {Memory::host, Memory::device}) {
    const std::vector<Stage> bare = find_stages(problem, memory);
    problem.convolution = {{bare.back().exit.decomposition, 0, {}}, false, 2};
    const std::vector<Stage> stages = convolution_stages(problem, memory);
    EXPECT_EQ(stages.size(), 2 * bare.size() + (memory == Memory::device ? 1 : 0));
    for (const Stage& stage : stages) EXPECT_TRUE(stage.entry.decomposition->is_whole(2));
  }
}

TEST(Stages, OfAReproducibleSolveKeepTheOrderOfTheirAxesOnAnyRanks) {
  for (const int ranks : {1, 4}) {
    FftProblem problem = complex_problem({32, 32, 16}, {1, ranks, 1}, {0, 1});
    problem.whole_axis = 0;
    problem.reproducible = true;
    const Stage last = find_stages(problem, Memory::host).back();
    problem.convolution = {{last.exit.decomposition, 0, {}}, false, 2};
    std::vector<int> order;
    for (const Stage& stage : convolution_stages(problem, Memory::host)) {
      order.insert(order.end(), stage.axes.begin(), stage.axes.end());
    }
    EXPECT_EQ(order, (std::vector{1, 0, 2, 0, 1}));
  }
}

}  // namespace
}  // namespace gridloom::schedule
