// What only the host's transforms promise, and the paths that only larger arrays take.
#include <cfenv>
#include <cstring>
#include <numbers>

#include "fft/draws.hpp"
#include "fft/fft_trial.hpp"
#include "support/integer.hpp"
#include "support/team.hpp"

namespace gridloom::testing {
namespace {

constexpr const char* host_only = "this is about the host's kernels";

/// Bands, strips, slivers, streamed stores and tiles that threads share.
TEST_ON(all_ranks, Large, RandomFfts) {
  for (int seed = 0; seed < repeats(10); ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(77 * team.size() + seed);
    const Context context = team.context({.threads = 1 + seed % 3});
    const auto [layout, types, options, storage, modes] = draw_fft(dice, context, 100'000);
    FftTrial(context, layout, types, options, storage).exercise();
  }
}

TEST_ON(2, Large, FftOfLongLines) {
  const Context context = team.context();
  // The stand-in would take minutes over a prime. A GPU's tile holds 12,288 points, but not 40,000.
  std::vector<Extents> shapes{{3, 40'000}, {12'288, 2}};
  if (!on_device()) shapes.push_back({16'411, 2});
  for (const Extents& n : shapes) {
    const Extents at{n[0] - 2, n[1] / 2};
    const auto spectrum = [&](const Extents& k) {
      long double turns = 0;
      for (const int a : {0, 1}) turns += static_cast<long double>(k[a] * at[a] % n[a]) / n[a];
      return std::polar(1.0L, -2 * std::numbers::pi_v<long double> * turns);
    };
    const Solution impulse{[&](const Extents& cell) { return cell == at ? 1 : 0; }, spectrum,
                           static_cast<long double>(n[0] * n[1])};
    for (const detail::FftTypes types : {complex_double, real_float}) {
      FftTrial trial(context, Slabs(context, n).across(1), types);
      for (const bool is_forward : {true, false}) {
        trial.prepare(is_forward, &impulse);
        trial.run();
        trial.check();
      }
    }
  }
}

TEST_ON(2, Arguments, OnePlaneOnEachRankIsNotHeldTwice) {
  if (on_device()) GTEST_SKIP() << host_only;
  for (const int threads : {1, 8}) {
    const Context context = team.context({.ranks_per_node = 0, .threads = threads});
    const Layout slabs = Slabs(context, {1024, 1024, 2}).across(2);
    for (const FftOptions& options : {FftOptions{}, FftOptions{.axes = {0, 1}}}) {
      const auto fields = [&](const FftInfo& info, std::int64_t cell_bytes) {
        return static_cast<double>(info.workspace_bytes + info.staging_bytes) / (mib * cell_bytes);
      };
      EXPECT_LE(fields(Fft<float>(context, slabs, options).info(), 4), 1.5);
      EXPECT_LE(fields(Fft<std::complex<double>>(context, slabs, options).info(), 16), 1.5);
    }
  }
}

TEST_ON(1, Arguments, LongLinesBesideAnOddRowTakeLittleMemory) {
  if (on_device()) GTEST_SKIP() << host_only;
  const Context context = team.context({.threads = 1});
  const Layout layout = Slabs(context, {3, 64, 8192}).across(1);
  EXPECT_LT(Fft<std::complex<float>>(context, layout, {.axes = {2}}).info().staging_bytes,
            layout.size() * 8 / 4);
}

TEST_ON(2, Large, FftOfOnePlaneOnEachRank) {
  if (on_device()) GTEST_SKIP() << host_only;
  const Context context = team.context({.threads = 3});
  FftTrial(context, Slabs(context, {300, 260, 2}).across(2), complex_double).exercise();
  // No stage of these has small planes, so the threads share one.
  const Layout slabs = Slabs(context, {190, 150, 4}).across(2);
  FftTrial(context, slabs, complex_double).exercise();
}

/// The last tile has five lines across, of which a strip takes four, and the fifth with them.
TEST_ON(1, Large, FftWhoseLastTileEndsInASliver) {
  if (on_device()) GTEST_SKIP() << host_only;
  const Context context = team.context();
  FftTrial(context, Slabs(context, {13, 3, 640}).across(1), complex_double,
           {.axes = {1, 2}, .storage = {.order = {2, 0, 1}}})
      .exercise();
}

/// A field and its spectrum after a reproducible transform there and back.
template <class T>
struct RoundTrip {
  RoundTrip(const Context& context, const Layout& layout, FftOptions options)
      : fft(context, layout, (options.reproducible = true, options)),
        field(context, layout),
        modes(context, fft.spectrum()) {
    for_each_cell(layout.box(), [&](const Extents& cell) {
      field[layout.index(cell)] = std::sin(1 + cell[0] * (cell[1] + 0.3) + 7.1 * cell[2]);
    });
    fft.forward(field, modes);
    fft.backward(modes, field);
  }

  Fft<T> fft;
  Array<T> field;
  Array<typename Fft<T>::mode_type> modes;
};

template <class T>
int cells_that_differ(const Array<T>& part, const Layout& layout, const Array<T>& all,
                      const Layout& whole) {
  int count = 0;
  for_each_cell(layout.box(), [&](const Extents& cell) {
    count += part[layout.index(cell)] != all[whole.index(cell)];
  });
  return count;
}

template <class T>
void compare_with_one_rank(const Team& team, const FftOptions& options) {
  const Extents n{36, 34, 21};
  const Context alone(MPI_COMM_SELF, {.threads = 1});
  const Layout whole = Pencils(alone, n).along(0);
  const RoundTrip<T> expected(alone, whole, options);
  for (int rows = 1; rows <= team.size(); ++rows) {
    if (team.size() % rows != 0) continue;
    const Context context = team.context({.threads = 1 + rows % 2});
    const Pencils pencils(context, n, {.ranks = {rows, team.size() / rows}});
    for (const int axis : {0, 1, 2}) {
      const Layout layout = pencils.along(axis, {.halo = {axis, 0, 1}});
      const Fft<T> earlier(context, layout, options);
      FftOptions varied = options;
      varied.strategy = axis == 1 ? FftStrategy::staged : FftStrategy::fused;
      varied.transposed = axis != 2;
      const RoundTrip<T> got(context, layout, varied);
      EXPECT_EQ(
          cells_that_differ(got.modes, got.fft.spectrum(), expected.modes, expected.fft.spectrum()),
          0);
      EXPECT_EQ(cells_that_differ(got.field, layout, expected.field, whole), 0);
    }
  }
}

TEST_ON(all_ranks, Ffts, ReproducibleBitsAreThoseOfOneRank) {
  if (on_device()) GTEST_SKIP() << host_only;
  compare_with_one_rank<std::complex<double>>(team, {});
  compare_with_one_rank<float>(team, {.bases = {Basis::dct2, Basis::fourier, Basis::fourier},
                                      .scaling = Scaling::orthonormal});
}

/// Without `reproducible`, AVX-512 would serve one thread here, and AVX2 eight.
TEST_ON(1, Ffts, ReproducibleBitsAreThoseOfOneThread) {
  if (on_device()) GTEST_SKIP() << host_only;
  const Context one = team.context({.threads = 1});
  const Context eight = team.context({.threads = 8});
  for (const std::int64_t length : {1024, 1920, 2000}) {
    const Extents n{length, 5, 3};
    const RoundTrip<std::complex<float>> expected(one, Slabs(one, n).across(2), {});
    const RoundTrip<std::complex<float>> got(eight, Slabs(eight, n).across(2), {});
    EXPECT_EQ(
        cells_that_differ(got.modes, got.fft.spectrum(), expected.modes, expected.fft.spectrum()),
        0);
  }
}

/// Ghosts and padding hold NaNs that signal, and no extent fills a vector.
TEST_ON(all_ranks, Ffts, RaiseNoFloatingPointTrap) {
  if (on_device()) GTEST_SKIP() << host_only;
  const Context context = team.context({.threads = 1});
  const Layout layout = Pencils(context, {9, 3, 131}).along(0, {.halo = {1, 1, 1}});
  Fft<float> fft(context, layout, {.storage = {.halo = {1, 1, 1}}});
  constexpr float poison = std::numeric_limits<float>::signaling_NaN();
  std::vector<float> field(layout.size(), poison);
  std::vector<std::complex<float>> modes(fft.spectrum().size(), {poison, poison});
  for_each_cell(layout.box(), [&](const Extents& cell) { field[layout.index(cell)] = cell[0]; });
  std::feclearexcept(FE_ALL_EXCEPT);
  fft.forward(field, modes);
  fft.backward(modes, field);
  EXPECT_EQ(std::fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW), 0);
}

}  // namespace
}  // namespace gridloom::testing
