// Wrong arguments to an FFT, and calls that one rank spoils.
#include "device/runtime.hpp"
#include "faults/culprit.hpp"
#include "faults/scarcity.hpp"
#include "fft/fft_trial.hpp"
#include "support/streams.hpp"
#include "support/team.hpp"

namespace gridloom::testing {
namespace {

using enum ErrorKind;
using Complex = std::complex<double>;

TEST_ON(all_ranks, Ffts, ACallAllocatesNothing) {
  if (on_device()) GTEST_SKIP() << "the GPU's runtime allocates as it likes";
  const Context context = team.context();
  if (context.options().transport != Transport::mpi) GTEST_SKIP() << "so does this transport";
  FftTrial trial(context, Pencils(context, {16, 17, 131}).along(0), real_double,
                 {.bases = {Basis::fourier, Basis::dst1, Basis::fourier}});
  for (int round = 0; round < 3; ++round) trial.exercise();
  EXPECT_GT(scarcity.allocations, 0);
  for (const bool is_forward : {true, false}) {
    trial.prepare(is_forward);
    const std::int64_t before = scarcity.allocations;
    trial.run();
    EXPECT_EQ(scarcity.allocations, before);
    trial.check();
  }
  team.barrier();  // A rank that left would send a notice, and reading that allocates.
}

TEST_ON(all_ranks, Ffts, NorDoesAConvolutionWithAnArray) {
  if (on_device()) GTEST_SKIP() << "the GPU's runtime allocates as it likes";
  const Context context = team.context();
  if (context.options().transport != Transport::mpi) GTEST_SKIP() << "so does this transport";
  const Layout x = Pencils(context, {8, 6, 5}).along(0);
  Fft<double> fft(context, x);
  std::vector<double> field(x.size(), 1);
  const std::vector<double> kernel(fft.spectrum().size(), 2);
  const Multiplier multiplier{.values = kernel};
  for (int round = 0; round < 3; ++round) fft.convolve(field, multiplier, field);
  const std::int64_t before = scarcity.allocations;
  fft.convolve(field, multiplier, field);
  EXPECT_EQ(scarcity.allocations, before);
  for (const double value : field) EXPECT_NEAR(value, 16, 1e-12);
  team.barrier();
}

TEST_ON(at_least(2), Arguments, OfAnFft) {
  const Context context = team.context();
  const Layout x = Pencils(context, {8, 6, 1}).along(0);
  const auto refuses = [&](ErrorKind kind, const char* words, const FftOptions& options) {
    EXPECT_TRUE(raises(kind, {words}, [&] { const Fft<double> fft(context, x, options); }));
  };
  using enum Basis;
  refuses(invalid_argument, "axes = {0, 3}", {.axes = {0, 3}});
  refuses(invalid_argument, "bases has 2", {.bases = {fourier, dct2}});
  refuses(invalid_argument, "dst4", {.bases = {fourier, static_cast<Basis>(9), fourier}});
  refuses(invalid_argument, "leaves it out", {.axes = {0}, .bases = {fourier, dct2, fourier}});
  refuses(invalid_argument, "at least 2", {.bases = {fourier, fourier, dct1}});
  refuses(invalid_argument, "Fft<T, T>", {.bases = {dct2, dct2, dct2}});
  refuses(invalid_argument, "real_axis = 1", {.axes = {0}, .real_axis = 1});
  refuses(invalid_argument, "whole_axis = 3", {.whole_axis = 3});
  refuses(invalid_argument, "only one", {.transposed = false, .whole_axis = 1});
  refuses(invalid_argument, "{5, 6, 1} modes", {.spectrum = x});
  refuses(invalid_argument, "order = {0, 0, 1}", {.storage = {.order = {0, 0, 1}}});
  refuses(invalid_argument, "fields = 17", {.fields = 17});
  refuses(mismatch, "fields", {.fields = 1 + team.rank() % 2});
  refuses(invalid_argument, "reproducible", {.real_axis = automatic_axis, .reproducible = true});
  refuses(mismatch, "real_axis", {.real_axis = team.rank() % 2});
  refuses(mismatch, "scaling", {.scaling = team.rank() == 1 ? Scaling::none : Scaling::forward});
  refuses(mismatch, "reproducible", {.reproducible = team.rank() == 1});
  EXPECT_TRUE(
      raises(invalid_argument, {"Fft<T>"}, [&] { const Fft<double, double> f(context, x); }));
  EXPECT_TRUE(raises(unsupported, {"one axis"},
                     [&] { const Fft<Complex> fft(context, Slabs(context, {8}).across(0)); }));
  FftTrial(context, x, real_double).exercise();
}

/// On pencils, where some ranks never exchange with rank 2 itself.
struct Call {
  explicit Call(const Team& ranks, const ContextOptions& options = {})
      : team(ranks),
        context(team.context(options)),
        x(Pencils(context, {8, 6, 12}, {.ranks = {2, team.size() / 2}}).along(0)),
        fft(context, x),
        u(context, x),
        v(context, x),
        u_hat(context, fft.spectrum()),
        v_hat(context, fft.spectrum()) {}

  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call() {
    team.barrier();
    if (on_device()) device::synchronize_device();
    team.barrier();
  }

  void run_properly() {
    fft.forward(u, u_hat);
    context.synchronize();
  }

  const Team& team;
  Context context;
  Layout x;
  Fft<double> fft;
  Array<double> u, v;
  Array<Complex> u_hat, v_hat;
};

TEST_ON(at_least(4), Refusals, ShortSpectrumFailsAnFftOnAllRanks) {
  Call call(team);
  call.run_properly();
  if (team.rank() == 2) {
    EXPECT_TRUE(raises(invalid_argument, {"Fft #1 on rank 2", "too short"},
                       [&] { call.fft.forward(call.u, std::span<Complex>(call.u_hat).first(3)); }));
  } else {
    EXPECT_TRUE(raises(peer_failed, {"rank 2"}, [&] { call.run_properly(); }));
  }
  EXPECT_TRUE(error_of([&] { call.fft.backward(call.u_hat, call.u); }));
}

TEST_ON(at_least(4), Absence, FromAnFftIsNamedOnAllRanks) {
  if (waits_in_vendor_code(team)) GTEST_SKIP() << ends_the_job;
  Call call(team, {.timeout = short_timeout()});
  call.run_properly();
  team.barrier();
  if (team.rank() == culprit) return;
  if (team.rank() == 0) sleep_for(short_timeout() / 4);  // So rank 1 times out first, on it.
  EXPECT_TRUE(
      raises({timeout, peer_failed}, {"Fft #1", culprit_name}, [&] { call.run_properly(); }));
}

TEST_ON(all_ranks, Refusals, OfAnFftKeepTheOrderOfTurnsAtTheWorkspace) {
  if (!on_device()) GTEST_SKIP() << needs_device;
  const Context context = team.context();
  const Layout x = Pencils(context, {8, 6, 12}).along(0);
  const Layout turned = x.with({.order = {1, 2, 0}});
  Trial earlier = Trial::transpose(context, x, turned, {.in_place = true});
  Trial later = Trial::transpose(context, x, turned, {.in_place = true});
  Fft<double> fft(context, x);
  earlier.prepare();
  later.prepare();

  const OwnStream held;
  const OwnStream other;
  gpu::Gate gate(held);
  earlier.run(held);
  EXPECT_TRUE(raises(invalid_argument, {"too short"},
                     [&] { fft.forward(std::span<const double>(), std::span<Complex>(), other); }));
  later.run(other);
  sleep_for(0.2);
  EXPECT_FALSE(device::is_idle(other));
  gate.open();
  later.wait(other);
  earlier.check();
  later.check();
}

TEST_ON(all_ranks, Refusals, SpareAnFftThatIsAlreadyEnqueued) {
  if (!on_device()) GTEST_SKIP() << needs_device;
  const Context context = team.context();
  const Layout x = Slabs(context, {8, 6, 4}).across(2);
  Fft<double> fft(context, x, {.strategy = FftStrategy::staged});
  Array<double> u(context, x);
  Array<Complex> u_hat(context, fft.spectrum());
  u.copy_from(std::vector(x.size(), 1.0));

  const OwnStream stream;
  gpu::delay(stream, 0.1);
  fft.forward(u, u_hat, stream);
  EXPECT_TRUE(error_of([&] { fft.backward({u_hat, u_hat}, {u}, stream); }));
  std::vector<Complex> modes(u_hat.size());
  u_hat.copy_to(modes, stream);
  if (team.rank() == 0) {
    EXPECT_NEAR(modes[0].real(), 8 * 6 * 4, 1e-9);
  }
  device::synchronize_device();
  team.barrier();
}

TEST_ON(at_least(4), Misuse, FftWithDifferentNumbersOfFields) {
  if (waits_in_vendor_code(team)) GTEST_SKIP() << ends_the_job;
  Call call(team, {.timeout = 20});
  EXPECT_TRUE(raises(mismatch, {"numbers of fields"}, [&] {
    if (team.rank() == 2) return call.run_properly();
    call.fft.forward({call.u, call.v}, {call.u_hat, call.v_hat});
    call.context.synchronize();
  }));
}

TEST_ON(all_ranks, Misuse, FftsInDifferentDirections) {
  if (team.size() < 4 || team.size() % 2 != 0) GTEST_SKIP() << "needs a grid of 2 by 2 or more";
  if (waits_in_vendor_code(team)) GTEST_SKIP() << ends_the_job;
  const int row = team.size() / 2;
  // Ranks as bits: one alone, a row, a column and a diagonal.
  for (const unsigned backward : {0b100U, (1U << row) - 1, 1 + (1U << row), 1 + (2U << row)}) {
    Call call(team, {.timeout = 20});
    call.run_properly();
    EXPECT_TRUE(raises(mismatch, {"Fft #1"}, [&] {
      if ((backward >> team.rank() & 1U) == 0) return call.run_properly();
      call.fft.backward(call.u_hat, call.u);
      call.context.synchronize();
    }));
  }
}

TEST_ON(at_least(2), Misuse, FftsOfSlabsInDifferentDirections) {
  if (waits_in_vendor_code(team)) GTEST_SKIP() << ends_the_job;
  const Context context = team.context({.timeout = 20});
  const Layout slabs = Slabs(context, {32, 128, 2 * team.size()}).across(2);
  for (const FftStrategy strategy : {FftStrategy::fused, FftStrategy::staged}) {
    Fft<Complex> fft(context, slabs, {.axes = {0, 2}, .strategy = strategy});
    Array<Complex> u(context, slabs);
    Array<Complex> u_hat(context, fft.spectrum());
    EXPECT_TRUE(raises(mismatch, {}, [&] {
      team.rank() == 1 ? fft.backward(u_hat, u) : fft.forward(u, u_hat);
      context.synchronize();
    }));
    settle(team);
  }
}

TEST_ON(at_least(2), Arguments, AnFftsArraysMadeForAnotherLayout) {
  const Context context = team.context();
  const Layout x = Slabs(context, {6, 4 * team.size()}).across(1);
  const Layout faces = Slabs(context, {7, 4 * team.size()}).across(1);
  for (const bool is_forward : {true, false}) {
    Fft<Complex> fft(context, x);
    Array<Complex> u(context, is_forward ? faces : x);
    Array<Complex> u_hat(context, is_forward ? fft.spectrum() : x);
    EXPECT_TRUE(raises(invalid_argument, {"input", "made for another layout"},
                       [&] { is_forward ? fft.forward(u, u_hat) : fft.backward(u_hat, u); }));
    settle(team);
  }
}

TEST_ON(at_least(1), Arguments, AnFftTooLargeIsRefusedBeforeItsTablesAreMade) {
  const Context context = team.context();
  const Layout x = Pencils(context, {1 << 15, 1 << 15, 1 << 15}).along(0);
  const long before = scarcity.allocations;
  EXPECT_TRUE(raises(out_of_memory, {"field with extents {32768, 32768, 32768} is too large"},
                     [&] { const Fft<double> fft(context, x); }));
  EXPECT_LT(scarcity.allocations - before, 1000);
}

}  // namespace
}  // namespace gridloom::testing
