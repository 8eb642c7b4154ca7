// What an FFT computes, on every route and kind of memory.
#include <numbers>

#include "fft/fft_trial.hpp"
#include "fft/problem.hpp"
#include "support/dice.hpp"
#include "support/streams.hpp"

namespace gridloom::testing {
namespace {

constexpr std::array strategies{FftStrategy::fused, FftStrategy::staged};

TEST_ON(all_ranks, Ffts, OddAndEvenRealLengths) {
  const Context context = team.context();
  for (const std::int64_t n : {9, 8}) {
    FftTrial trial(context, Pencils(context, {n, 6, 5}).along(0), real_double);
    EXPECT_EQ(trial.spectrum().extents(), (Extents{5, 6, 5}));
    trial.exercise();
  }
}

TEST_ON(at_least(4), Ffts, PencilsWithHalosStayWithinTwoPencils) {
  const Context context = team.context();
  const Pencils pencils(context, {16, 16, 16}, {.ranks = {2, team.size() / 2}});
  for (const FftStrategy strategy : strategies) {
    FftTrial trial(context, pencils.along(0, {.halo = {1, 2, 1}, .padding = {team.rank(), 0, 1}}),
                   real_double, {.strategy = strategy}, {.out = Kind::by_rank, .fields = 2});
    trial.exercise();
    EXPECT_EQ(trial.info().exchanges, 2);
    EXPECT_LE(context.workspace_bytes(), 2 * (9 * 8 * 16 * 16 + 256));
  }
}

Layout draw_layout(Dice& dice, const Context& context, const Extents& extents) {
  const Layout bricks = dice.layout(context, extents, dice.between(0, 1));
  const LayoutOptions storage =
      dice.coin() ? LayoutOptions{.order = bricks.order()}
                  : LayoutOptions{bricks.order(), bricks.halo(), bricks.padding()};
  const int axis = dice.between(0, extents.size() - 1);
  const int kind = dice.between(0, 3);
  if (kind == 0) return bricks;
  if (kind == 1) return Slabs(context, extents).across(axis, storage);
  AxisList<int> ranks = AxisList<int>::filled(extents.size() - 1, 1);
  for (int left = context.size(), factor = 2; left > 1; ++factor) {
    for (; left % factor == 0; left /= factor) ranks[dice.between(0, ranks.size() - 1)] *= factor;
  }
  const RankOrder order = dice.coin() ? RankOrder::row_major : RankOrder::column_major;
  return Pencils(context, extents, {ranks, order}).along(axis, storage);
}

Basis draw_basis(Dice& dice, std::int64_t extent) {
  if (dice.between(0, 2) > 0) return Basis::fourier;
  if (on_device())
    return dice.one_of(std::array{Basis::dct2, Basis::dct3, Basis::dst2, Basis::dst3});
  return static_cast<Basis>(dice.between(extent > 1 ? 1 : 2, 8));
}

void try_random_problem(Dice& dice, const Context& context) {
  Extents extents;
  const int axes = dice.one_of(std::array{2, 2, 3, 3, 3, 3, 4, 5});
  for (int a = 0; a < axes; ++a) extents.push_back(dice.between(1, 60 / (axes * axes) + 5));
  const Layout layout = draw_layout(dice, context, extents);

  FftOptions options{.scaling = static_cast<Scaling>(dice.between(0, 3)),
                     .preserve_input = dice.between(0, 3) > 0,
                     .strategy = dice.one_of(strategies)};
  AxisList<int> fourier;
  const int certain = dice.between(0, axes - 1);
  for (int a = 0; a < axes; ++a) {
    const bool is_transformed = a == certain || dice.between(0, 4) > 0;
    options.bases.push_back(is_transformed ? draw_basis(dice, extents[a]) : Basis::fourier);
    if (is_transformed) options.axes.push_back(a);
    if (is_transformed && options.bases[a] == Basis::fourier) fourier.push_back(a);
  }
  const bool is_complex = dice.coin();
  Extents modes = extents;
  if (!is_complex && !fourier.empty()) {
    options.real_axis = dice.one_of(fourier);
    modes[*options.real_axis] = extents[*options.real_axis] / 2 + 1;
  }
  const Layout wanted = draw_layout(dice, context, modes);
  const int end = dice.between(0, 4);
  if (end == 0) options.spectrum = wanted;
  if (end == 1) options.transposed = false;
  if (end == 2) options.whole_axis = dice.between(0, axes - 1);
  if (end > 0 && dice.coin()) options.storage = {wanted.order(), wanted.halo(), wanted.padding()};

  Storage storage = dice.storage();
  storage.offset = dice.between(0, 1);
  FftTrial trial(context, layout, {dice.coin() ? 4 : 8, is_complex, is_complex || !fourier.empty()},
                 options, storage);
  const Box& box = trial.spectrum().box();
  EXPECT_EQ(trial.spectrum().extents(), modes);
  if (end == 0) {
    EXPECT_EQ(trial.spectrum().describe(), wanted.describe());
  } else if (end == 1 && modes == extents) {
    EXPECT_EQ(box, layout.box());
  } else if (end == 2 && !box.empty()) {
    EXPECT_EQ(box.extent(*options.whole_axis), modes[*options.whole_axis]);
  }
  trial.exercise();
}

TEST_ON(all_ranks, Ffts, RandomProblems) {
  // Small chunks make for many tiles and slices.
  for (const ContextOptions& options : {ContextOptions{}, {.threads = 2, .chunk_bytes = 64}}) {
    const Context context = team.context(options);
    for (int seed = 0; seed < repeats(40); ++seed) {
      SCOPED_TRACE(seed);
      Dice dice(1000 * team.size() + 2 * seed + (options.threads ? 1 : 0));
      try_random_problem(dice, context);
    }
  }
}

TEST_ON(all_ranks, Ffts, ImpulseShiftAndParseval) {
  const Context context = team.context();
  const Extents n{7, 12, 5};
  const long double cells = 7 * 12 * 5;
  FftTrial trial(context, Pencils(context, n).along(1), complex_double);
  const auto shifted = [&](const Solution& given, const Extents& by) -> Solution {
    const auto field = [=](Extents cell) {
      for (int a = 0; a < 3; ++a) cell[a] = (cell[a] + n[a] - by[a]) % n[a];
      return given.field(cell);
    };
    const auto spectrum = [=](const Extents& k) {
      long double turns = 0;
      for (int a = 0; a < 3; ++a) turns += static_cast<long double>(k[a] * by[a]) / n[a];
      return given.spectrum(k) * std::polar(1.0L, -2 * std::numbers::pi_v<long double> * turns);
    };
    return {field, spectrum, cells};
  };
  const Solution impulse{[](const Extents& cell) {
                           return cell == Extents{0, 0, 0} ? 1 : 0;
                         },
                         [](const Extents&) { return 1; }, cells};
  const Solution random = random_solution(n, {}, true, 1);
  for (const Solution& solution :
       {impulse, shifted(impulse, {3, 7, 4}), shifted(random, {6, 1, 2})}) {
    trial.prepare(true, &solution);
    trial.run();
    auto in_modes = static_cast<double>(trial.check());
    MPI_Allreduce(MPI_IN_PLACE, &in_modes, 1, MPI_DOUBLE, MPI_SUM, team.comm());
    long double in_cells = 0;
    for_each_cell({{0, 0, 0}, n}, [&](auto& cell) { in_cells += std::norm(solution.field(cell)); });
    EXPECT_NEAR(in_modes / (cells * in_cells), 1, 1e-14);
  }
}

TEST_ON(1, Ffts, Wavenumbers) {
  const Context context = team.context();
  using List = std::vector<double>;
  const Layout layout = Slabs(context, {4, 5, 4, 2, 2}).across(0, {.order = {1, 0, 2, 3, 4}});
  const Fft<float> fft(
      context, layout,
      {.axes = {0, 1, 2, 3},
       .bases = {Basis::fourier, Basis::fourier, Basis::dst2, Basis::dct3, Basis::fourier}});
  EXPECT_EQ(fft.real_axis(), 1);
  EXPECT_EQ(fft.wavenumbers(0), (List{0, 1, -2, -1}));
  EXPECT_EQ(fft.wavenumbers(1), (List{0, 1, 2}));
  EXPECT_EQ(fft.wavenumbers(2), (List{1, 2, 3, 4}));
  EXPECT_EQ(fft.wavenumbers(3), (List{0.5, 1.5}));
  EXPECT_EQ(fft.wavenumbers(4), (List{0, 0}));
  EXPECT_EQ(Fft<std::complex<float>>(context, layout).wavenumbers(1), (List{0, 1, 2, -2, -1}));
  EXPECT_TRUE(raises(ErrorKind::invalid_argument, {"axis = 5"}, [&] { (void)fft.wavenumbers(5); }));
}

TEST(Ffts, TheScaleOfAHugeTransform) {
  const geometry::Placement field(
      std::make_shared<geometry::Grid>(Extents{1296, 1296, 1296}, AxisList<int>{1, 1, 1}, false), 0,
      {});
  group::Shared shared;
  EXPECT_EQ(fft::Problem(field, real_float, {}, shared).factor(fft::backward), 1 / 2'176'782'336.0);
}

// Planes fill whole granules here, so on a GPU the slabs become one array.
TEST_ON(all_ranks, Large, FftOfSlabsNeedsOnePencil) {
  const Context context = team.context();
  const std::int64_t granule = on_device() ? device::mapping_granule() : 2 << 20;
  const Layout slabs = Slabs(context, {30, 16, granule / 4096, 2 * team.size()}).across(3);
  for (const FftStrategy strategy : strategies) {
    FftTrial trial(context, slabs, real_float, {.axes = {0, 1, 3}, .strategy = strategy});
    trial.exercise();
    const FftInfo info = trial.info();
    EXPECT_EQ(info.exchanges, 1);
    EXPECT_LE(info.workspace_bytes, 8 * std::max(trial.spectrum().size(), slabs.size() / 30 * 16));
    const bool is_mapped = context.options().ranks_per_node == 0 && !on_nvshmem();
    if (is_mapped) {
      EXPECT_EQ(info.fused_exchanges, strategy == FftStrategy::fused ? 1 : 0);
    }
  }
}

TEST_ON(all_ranks, Overlap, FftBetweenStartAndFinishOfAPlanInItsWorkspace) {
  const Context context = team.context();
  const Pencils pencils(context, {7, 11, 13});
  Trial transpose =
      Trial::transpose(context, pencils.along(0), pencils.along(2), {.in_place = true});
  FftTrial fft(context, pencils.along(0), complex_double);
  for (int round = 0; round < repeats(10); ++round) {
    transpose.prepare();
    fft.prepare(round % 2 == 0);
    if (team.rank() == round % team.size()) sleep_for(0.002);
    transpose.start({});
    fft.run();
    transpose.plan().finish();
    fft.check();
    transpose.check();
  }
}

TEST_ON(all_ranks, Graphs, FftReplaysBehindASlowKernel) {
  if (!on_device()) GTEST_SKIP() << needs_device;
  const Context context = team.context({.chunk_bytes = 128});
  const Transport transport = *context.options().transport;
  const bool only_enqueues = context.options().ranks_per_node == 0 ||
                             transport == Transport::nvshmem || transport == Transport::nccl;
  const OwnStream stream;
  FftTrial trial(context, Pencils(context, {10, 9, 16}).along(0), real_double,
                 {.bases = {Basis::fourier, Basis::fourier, Basis::dct2}});
  for (const bool is_forward : {true, false}) {
    trial.prepare(is_forward);
    std::function<void(Stream)> launch = [&](Stream where) { trial.run(where); };
    if (only_enqueues) launch = gpu::capture(stream, [&] { trial.run(stream); });
    for (int round = 0; round < 3; ++round) {
      trial.prepare(is_forward);
      if (team.rank() == round) gpu::delay(stream, 0.01);
      launch(stream);
      trial.check(stream);
    }
  }
}

}  // namespace
}  // namespace gridloom::testing
