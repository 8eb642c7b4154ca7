// The paths of a GPU's FFT kernels: each radix, each way into and out of a tile, the vendor's
// lengths, the ring and its strips, and the signals that a small transform takes on.
#include <fmt/core.h>

#include "fft/fft_trial.hpp"
#include "schedule/fft_problem.hpp"
#include "support/streams.hpp"
#include "support/variable.hpp"

namespace gridloom::testing {
namespace {

/// Lines along the fastest axis and across it, which go to several owners on the way there.
void try_length(const Context& context, std::int64_t n, detail::FftTypes types, Basis basis) {
  SCOPED_TRACE(fmt::format("{} of length {}", schedule::name_of(basis), n));
  for (const Order& order : {Order{0, 1}, Order{1, 0}}) {
    FftOptions options{.axes = {0}, .bases = {basis, Basis::fourier}, .whole_axis = 1};
    FftTrial(context, Slabs(context, {n, 37}).across(1, {.order = order}), types, options)
        .exercise();
  }
}

TEST_ON(2, Large, GpuFftsOfEachRadixInEachStage) {
  if (!on_device()) GTEST_SKIP() << needs_device;
  const Context context = team.context();
  std::vector<std::int64_t> lengths{1, 17, 26, 34, 39, 625, 729};
  for (std::int64_t radix = 2; radix <= 16; ++radix) {
    lengths.insert(lengths.end(), {radix, radix * radix});
  }
  for (const std::int64_t n : lengths) {
    try_length(context, n, n % 3 == 0 ? complex_float : complex_double, Basis::fourier);
    if (n < 300) try_length(context, 2 * n, n % 3 == 0 ? real_double : real_float, Basis::fourier);
  }
}

// The vendor has 19 and 51.
TEST_ON(2, Large, GpuFftsOfOddRealLengths) {
  if (!on_device()) GTEST_SKIP() << needs_device;
  const Context context = team.context();
  for (const std::int64_t n : {1, 3, 13, 19, 35, 51, 315}) {
    try_length(context, n, n % 3 == 0 ? real_float : real_double, Basis::fourier);
  }
}

TEST_ON(2, Large, GpuCosinesAndSines) {
  if (!on_device()) GTEST_SKIP() << needs_device;
  const Context context = team.context();
  for (const std::int64_t n : {2, 3, 18, 35, 38, 64}) {
    for (int basis = 1; basis <= 8; ++basis) {
      const bool is_complex = (basis + n) % 3 == 0;
      try_length(context, n, {n < 20 ? 8 : 4, is_complex, is_complex}, static_cast<Basis>(basis));
    }
  }
}

// Blocks have slots of their own for the first planes, and share a ring for the second. With 19
// cells the vendor has one of the two axes.
TEST_ON(2, Large, GpuFftsThroughSlotsThatAreUsedAgain) {
  if (!on_device()) GTEST_SKIP() << needs_device;
  // A batch of the ring is then one plane.
  const Context context = team.context({.chunk_bytes = 64});
  for (const Extents& n :
       {Extents{20, 18, 300}, Extents{108, 112, 16}, Extents{19, 12, 20}, Extents{12, 19, 20}}) {
    for (const detail::FftTypes types : {complex_float, real_double}) {
      FftTrial(context, Slabs(context, n).across(2), types, {.fields = 2}, {.fields = 3})
          .exercise();
    }
  }
}

// The first axes leave a last strip that is whole, short, padded, or filled by the vendor's lines.
// Those of 35 cannot be stored by their last stage.
TEST_ON(2, Large, GpuFftsThroughStrips) {
  if (!on_device()) GTEST_SKIP() << needs_device;
  const Context context = team.context();
  const auto exercise = [&](const Extents& n, detail::FftTypes types, const FftOptions& options) {
    SCOPED_TRACE(fmt::format("{} by {}", n[0], n[1]));
    FftTrial(context, Slabs(context, n).across(2), types, options, {.fields = options.fields})
        .exercise();
  };
  exercise({32, 640, 3}, complex_float, {.fields = 2});
  exercise({35, 600, 2}, complex_float, {});
  exercise({19, 512, 2}, complex_double, {});
  exercise({128, 600, 2}, real_float, {});
  // These have them on the way back.
  exercise({1008, 64, 2}, complex_double, {});
  exercise({1200, 64, 2}, real_float, {});
}

// A tile holds two lines of the first plane, and with AMD's shared memory one. The second plane has
// no strips, and a copy turns it.
TEST_ON(2, Slow, GpuFftsOfPlanesWithVeryLongLines) {
  if (!on_device()) GTEST_SKIP() << needs_device;
  const Context context = team.context();
  for (const detail::FftTypes types : {complex_float, complex_double}) {
    FftTrial(context, Slabs(context, {18, 6144, 2}).across(2), types).exercise();
  }
}

// Even a real GPU has fewer blocks than that, so each writes again to lines that it has discarded.
TEST_ON(2, Slow, GpuFftsOfManySmallPlanes) {
  if (!on_device()) GTEST_SKIP() << needs_device;
  const Context context = team.context();
  FftTrial(context, Slabs(context, {32, 32, 4096}).across(2), complex_float).exercise();
}

// A thread has whole lines, unless its source starts between two complex numbers, and stores them
// itself, unless their owner's array does.
TEST_ON(2, Large, GpuFftsOfVeryShortLinesAcrossTheRows) {
  if (!on_device()) GTEST_SKIP() << needs_device;
  const Context context = team.context();
  for (std::int64_t n = 2; n <= 16; ++n) {
    const detail::FftTypes types = n % 2 == 0 ? complex_float : complex_double;
    const Storage storage{.in = Kind::own, .out = Kind::own, .offset = n % 3 == 0 ? 1 : 0};
    FftTrial(context, Slabs(context, {5, 70, n}).across(2), types, {}, storage).exercise();
    FftTrial(context, Slabs(context, {70, n, 3}).across(2), types, {.transposed = false})
        .exercise();
  }
}

// Both the step with the ring and the one without are long enough for that.
TEST_ON(2, Slow, GpuFftsBreakOffUnderALimit) {
  if (!on_device()) GTEST_SKIP() << needs_device;
  const Variable limit("CUDA_MPS_ACTIVE_THREAD_PERCENTAGE", "50");
  const Context context = team.context();
  FftTrial(context, Slabs(context, {250, 240, 216}).across(2), complex_double).exercise();
}

// On the stand-in, the other blocks sometimes run before the first, and so give way too. They have
// one pass, or two in slots of their own, or two in a ring.
TEST_ON(at_least(2), Ffts, OfAGpuAreRightWhenBlocksHaveGivenWayToALatePeer) {
  if (!on_device()) GTEST_SKIP() << needs_device;
  std::optional<Variable> many_blocks;
  if (gpu::is_stand_in()) many_blocks.emplace("CUDA_MPS_ACTIVE_THREAD_PERCENTAGE", "1");
  const Context context = team.context();
  const OwnStream stream;
  for (const Layout& layout :
       {Pencils(context, {32, 24, 20}).along(0), Slabs(context, {32, 24, 20}).across(2),
        Slabs(context, {32, 24, 20}).across(0)}) {
    FftTrial trial(context, layout, complex_double);
    for (int round = 0; round < 4; ++round) {
      trial.prepare(round % 2 == 0);
      if (team.rank() == round / 2) gpu::delay(stream, 0.03);
      trial.run(stream);
      trial.check(stream);
    }
  }
}

TEST_ON(2, Refusals, ByTheVendorsFftTakeBackTheOfferOfAnOutput) {
  if (!on_device() || !gpu::is_stand_in()) GTEST_SKIP() << "needs a vendor's FFT that fails";
  const Context context = team.context({.ranks_per_node = 0});
  const Layout slabs = Slabs(context, {17, 4}).across(1);
  Fft<std::complex<double>> fft(context, slabs, {.axes = {0}, .whole_axis = 1});
  if (fft.info().network_peers > 0) GTEST_SKIP() << "needs a mapped peer";
  Array<std::complex<double>> u(context, slabs);
  Array<std::complex<double>> u_hat(context, fft.spectrum());
  u.copy_from(std::vector<std::complex<double>>(u.size(), 1));
  const auto call = [&] {
    fft.forward(u, u_hat);
    context.synchronize();
  };

  std::optional<Variable> failing;
  if (team.rank() == 0) failing.emplace("GRIDLOOM_STANDIN_FFT_FAILS", "1");
  EXPECT_TRUE(team.rank() == 0 ? raises(ErrorKind::system, {"told to fail"}, call)
                               : raises(ErrorKind::peer_failed, {"rank 0"}, call));
  device::synchronize_device();
  std::vector<std::complex<double>> modes(u_hat.size());
  u_hat.copy_from(std::vector<std::complex<double>>(modes.size(), 7));
  team.barrier();
  u_hat.copy_to(modes);
  EXPECT_EQ(modes, std::vector<std::complex<double>>(modes.size(), 7));
}

TEST_ON(1, Arguments, AnAxisTooLongForAGpuIsRefused) {
  if (!on_device()) GTEST_SKIP() << needs_device;
  const Context context = team.context();
  const Layout line = Slabs(context, {(1 << 26) + 1}).across(0);
  EXPECT_TRUE(raises(ErrorKind::unsupported, {"67108865 cells is too long"}, [&] {
    const Fft<float, float> fft(context, line, {.bases = {Basis::dct2}});
  }));
}

}  // namespace
}  // namespace gridloom::testing
