// What an FFT computes, on every route and kind of memory.
#include <numbers>

#include "api/fft_problem.hpp"
#include "fft/draws.hpp"
#include "fft/fft_trial.hpp"
#include "support/mpi_calls.hpp"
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

TEST_ON(at_least(4), Ffts, AnAutomaticRealAxisSavesAnExchange) {
  const Context context = team.context();
  const Pencils pencils(context, {8, 10, 12}, {.ranks = {2, team.size() / 2}});
  for (const int axis : {0, 1, 2}) {
    const Layout layout = pencils.along(axis, {.order = {2, 1, 0}});
    const Fft<double> chosen(context, layout, {.real_axis = automatic_axis});
    EXPECT_EQ(chosen.real_axis(), axis);
    EXPECT_EQ(chosen.spectrum().extents()[axis], layout.extents()[axis] / 2 + 1);
    EXPECT_EQ(chosen.info().exchanges, 2);
    EXPECT_EQ(Fft<double>(context, layout).info().exchanges, axis == 2 ? 2 : 3);
  }
}

void try_random_problem(Dice& dice, const Context& context) {
  const auto [layout, types, options, storage, modes] = draw_fft(dice, context);
  FftTrial trial(context, layout, types, options, storage);
  const Box& box = trial.spectrum().box();
  EXPECT_EQ(trial.spectrum().extents(), modes);
  if (options.spectrum) {
    EXPECT_EQ(trial.spectrum().describe(), options.spectrum->describe());
  } else if (!options.transposed && modes == layout.extents()) {
    EXPECT_EQ(box, layout.box());
  } else if (options.whole_axis && !box.empty()) {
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

/// Checks a forward transform, and returns what it multiplies the sum of squares by.
long double gain_in_energy(const Team& team, FftTrial& trial, const Solution& solution,
                           const Extents& n) {
  trial.prepare(true, &solution);
  trial.run();
  auto in_modes = static_cast<double>(trial.check());
  MPI_Allreduce(MPI_IN_PLACE, &in_modes, 1, MPI_DOUBLE, MPI_SUM, team.comm());
  long double in_cells = 0;
  for_each_cell({{0, 0, 0}, n}, [&](auto& cell) { in_cells += std::norm(solution.field(cell)); });
  return in_modes / in_cells;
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
    EXPECT_NEAR(gain_in_energy(team, trial, solution, n) / cells, 1, 1e-14);
  }
}

TEST_ON(all_ranks, Ffts, OrthonormalTransformsKeepTheSumOfSquares) {
  const Context context = team.context();
  using enum Basis;
  for (const Basis basis : {fourier, dct1, dct2, dct3, dct4, dst1, dst2, dst3, dst4}) {
    SCOPED_TRACE(schedule::name_of(basis));
    const Extents n{5, 2, 6};
    const FftOptions options{.bases = {basis, basis, basis}, .scaling = Scaling::orthonormal};
    const bool is_complex = basis == fourier || basis == dct3;
    FftTrial trial(context, Pencils(context, n).along(0), {8, is_complex, is_complex}, options);
    trial.exercise();
    const Solution solution = random_solution(n, options, is_complex, 1);
    EXPECT_NEAR(gain_in_energy(team, trial, solution, n), 1, 1e-14);
  }
}

/// NumPy drops what the other axes turn into imaginary parts of the first and the Nyquist mode.
TEST_ON(all_ranks, Ffts, ARealBackwardIgnoresWhatIsNotHermitian) {
  const Context context = team.context();
  for (const std::int64_t length : {8, 9, 34, 19}) {
    const Extents n{length, 6, 5};
    const Solution right = random_solution(n, {}, false, 1);
    const Solution other = random_solution(n, {}, false, 2);
    const auto spectrum = [&](const Extents& k) {
      const bool is_own_mirror = 2 * k[0] % length == 0;
      return right.spectrum(k) + (is_own_mirror ? Exact{0, 1} * other.spectrum(k) : 0);
    };
    const Solution given{right.field, spectrum, right.round_trip};
    FftTrial trial(context, Pencils(context, n).along(0), real_double);
    trial.prepare(false, &given);
    trial.run();
    trial.check();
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

TEST_ON(1, Ffts, WavenumbersInRadiansAndWeights) {
  const Context context = team.context();
  using List = std::vector<double>;
  using enum Basis;
  constexpr double pi = std::numbers::pi;
  const Layout layout = Slabs(context, {4, 4, 3, 2, 2}).across(0);
  const Fft<double> fft(context, layout, {.bases = {fourier, fourier, dct1, dst2, dst4}});
  EXPECT_EQ(fft.wavenumbers(0, {.length = pi}), (List{0, 2, 4}));
  EXPECT_EQ(fft.wavenumbers(1, {.nyquist = Nyquist::zero}), (List{0, 1, 0, -1}));
  EXPECT_EQ(fft.wavenumbers(3, {pi / 2, Nyquist::zero}), (List{2, 4}));
  EXPECT_EQ(fft.weights(0), (List{1, 2, 1}));
  EXPECT_EQ(fft.weights(1), (List{1, 1, 1, 1}));
  EXPECT_EQ(fft.weights(2), (List{0.5, 1, 0.5}));
  EXPECT_EQ(fft.weights(3), (List{1, 0.5}));
  EXPECT_EQ(fft.weights(4), (List{1, 1}));
  EXPECT_TRUE(raises(ErrorKind::invalid_argument, {"length = -1"},
                     [&] { (void)fft.wavenumbers(0, {.length = -1}); }));
}

TEST(Ffts, TheScaleOfAHugeTransform) {
  const geometry::Placement field(
      std::make_shared<geometry::Grid>(Extents{1296, 1296, 1296}, AxisList<int>{1, 1, 1}, false), 0,
      {});
  group::Shared shared;
  EXPECT_EQ(
      detail::fft_problem(field, real_float, {}, Memory::host, shared).factor(schedule::backward),
      1 / 2'176'782'336.0);
}

TEST_ON(all_ranks, Large, FftOfSlabsNeedsOnePencil) {
  const Context context = team.context();
  const Layout slabs = Slabs(context, {30, 16, on_device() ? 16 : 512, 2 * team.size()}).across(3);
  for (const FftStrategy strategy : strategies) {
    FftTrial trial(context, slabs, real_float, {.axes = {0, 1, 3}, .strategy = strategy});
    trial.exercise();
    const FftInfo info = trial.info();
    EXPECT_EQ(info.exchanges, 1);
    EXPECT_LE(info.workspace_bytes, 8 * std::max(trial.spectrum().size(), slabs.size() / 30 * 16));
    EXPECT_EQ(info.fused_exchanges, strategy == FftStrategy::fused ? 1 : 0);
  }
}

// Each rank pads such rows by their own length, and a GPU's kernels write some of that padding.
TEST_ON(at_least(4), Large, FftsWhoseRowsAreLongAndUneven) {
  const Context context = team.context();
  const PencilOptions grid{.ranks = {2, team.size() / 2}};
  for (const detail::FftTypes types : {complex_float, real_float}) {
    const Extents n{types.is_field_complex ? 135 : 264, 143, 5};
    FftTrial(context, Pencils(context, n, grid).along(0), types).exercise();
    FftTrial(context, Slabs(context, n).across(2), types).exercise();
  }
}

TEST_ON(at_least(4), Ffts, StayFusedWithNetworkPeers) {
  for (const std::int64_t chunk_bytes : {0, 256}) {
    const Context context = team.context({.ranks_per_node = 2, .chunk_bytes = chunk_bytes});
    const Pencils pencils(context, {20, 18, 24}, {.ranks = {team.size() / 2, 2}});
    for (const bool transposed : {true, false}) {
      FftTrial trial(context, pencils.along(0), real_double, {.transposed = transposed},
                     {.out = Kind::by_rank});
      trial.exercise();
      EXPECT_GT(trial.info().network_peers, 0);
      EXPECT_EQ(trial.info().exchanges, transposed ? 2 : 3);
      EXPECT_EQ(trial.info().fused_exchanges, trial.info().exchanges);
    }
  }
}

TEST_ON(at_least(2), Ffts, SeveralFieldsShareTheirMessages) {
  if (on_device()) GTEST_SKIP() << "the stand-in's launches are counted with gridloom plan's";
  const Context context =
      team.context({.transport = Transport::mpi, .ranks_per_node = 1, .chunk_bytes = 1 << 20});
  const Layout x = Pencils(context, {8, 2 * team.size(), 2 * team.size()}).along(0);
  const auto messages = [&](int fields, int together) {
    FftTrial trial(context, x, complex_double, {.fields = together}, {.fields = fields});
    trial.prepare(true);
    int buffers = 0;
    watch_mpi_buffers([&](const void* /*start*/, int /*bytes*/) { ++buffers; });
    trial.run();
    watch_mpi_buffers({});
    trial.check();
    return buffers;
  };
  const int for_one = messages(1, 1);
  EXPECT_GT(for_one, 0);
  EXPECT_EQ(messages(3, 1), 3 * for_one);
  EXPECT_EQ(messages(3, 2), 2 * for_one);
  EXPECT_EQ(messages(3, 3), for_one);
}

TEST_ON(all_ranks, Overlap, FinishFftsInAnyOrder) {
  const Context context = team.context({.chunk_bytes = 256});
  const Pencils pencils(context, {10, 12, 14});
  FftTrial first(context, pencils.along(0), real_double, {.fields = 2}, {.fields = 3});
  FftTrial second(context, pencils.along(1), complex_double, {.transposed = false},
                  {.in_place = true});
  FftTrial third(context, pencils.along(2), complex_double, {.workspace = Workspace(context)});
  std::array all{&first, &second, &third};
  for (int round = 0; round < 2 + repeats(6); ++round) {
    for (FftTrial* trial : all) trial->prepare(round % 2 == 0);
    if (team.rank() == round % team.size()) sleep_for(0.002);
    for (FftTrial* trial : all) trial->start();
    for (int f = 0; f < 3; ++f) all[(f + round + team.rank()) % 3]->finish();
    for (FftTrial* trial : all) trial->check();
  }
}

TEST_ON(at_least(2), Overlap, StartOfAnFftDoesNotWaitForItsPeers) {
  const Context context = team.context();
  FftTrial trial(context, Pencils(context, {10, 12, 14}).along(0), real_double);
  trial.prepare(true);
  if (team.rank() == 0) trial.start();
  team.barrier();
  if (team.rank() != 0) trial.start();
  trial.finish();
  trial.check();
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

TEST_ON(all_ranks, Overlap, FftFollowsAStartedTransposeIntoItsField) {
  const Context context = team.context();
  const Pencils pencils(context, {7, 11, 13});
  const Layout x = pencils.along(0);
  const Layout z = pencils.along(2);
  Transpose<double> z_to_x(context, z, x);
  Fft<double> fft(context, x);
  Array<double> u(context, z);
  Array<double> v(context, x);
  Array<std::complex<double>> v_hat(context, fft.spectrum());
  for (int step = 1; step <= 3; ++step) {
    u.copy_from(std::vector<double>(u.size(), step));
    team.barrier();
    if (team.rank() == step % team.size()) sleep_for(0.02);
    z_to_x.start(u, v);
    fft.forward(v, v_hat);
    z_to_x.finish();

    std::vector<std::complex<double>> modes(v_hat.size());
    v_hat.copy_to(modes);
    double error = 0;
    for_each_cell(fft.spectrum().box(), [&](const Extents& k) {
      const double expected = k == Extents{0, 0, 0} ? step * 7 * 11 * 13 : 0;
      error += std::abs(modes[fft.spectrum().index(k)] - expected);
    });
    EXPECT_LT(error, 1e-8);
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
