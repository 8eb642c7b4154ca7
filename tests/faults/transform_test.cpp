// FFTs that lose a rank or run out of memory, and that must keep to their stream.
#include "faults/exhaustion.hpp"
#include "fft/fft_trial.hpp"
#include "support/streams.hpp"

namespace gridloom::testing {
namespace {

using enum ErrorKind;
using Modes = Array<std::complex<double>>;

constexpr std::array both_strategies{FftStrategy::fused, FftStrategy::staged};

TEST_ON(at_least(3), Scarcity, OfMemoryForAnFft) {
  const Context context = team.context({.ranks_per_node = 0, .timeout = 20});
  const Context split = team.context({.timeout = 20});
  for (const Context& each : {context, split}) {
    // On a GPU these slabs make one array.
    const Layout slabs = Slabs(each, {32, 128, 2 * team.size()}).across(2);
    despite_each_shortage(team, [&] {
      return Fft<std::complex<double>>(each, slabs,
                                       {.reproducible = true, .workspace = Workspace(each)});
    });
    FftTrial(each, slabs, complex_double).exercise();
  }
}

TEST_ON(at_least(3), Stopped, ARankThatNeverCallsAnFftIsNamed) {
  for (const FftStrategy strategy : both_strategies) {
    const Context context = team.context({.transport = Transport::mpi, .timeout = 1});
    FftTrial trial(context, Slabs(context, {32, 128, 2 * team.size()}).across(2), complex_double,
                   {.strategy = strategy});
    trial.prepare(true);
    if (team.rank() != 2) {
      EXPECT_TRUE(raises({timeout, peer_failed}, {"Fft #1", "rank 2"}, [&] {
        trial.run();
        context.synchronize();
      }));
      EXPECT_TRUE(raises({timeout, peer_failed}, {"rank 2"}, [&] { trial.run(); }));
    }
    if (on_device()) device::synchronize_device();
    team.barrier();
  }
}

// Only the stream orders the producer, the transform and the consumer. A constant field has all of
// its sum in the first mode.
TEST_ON(all_ranks, Streams, FftBetweenASlowProducerAndAConsumer) {
  if (!on_device()) GTEST_SKIP() << needs_device;
  const Context context = team.context({.chunk_bytes = 128});
  const Layout x = Pencils(context, {10, 9, 16}).along(0);
  const OwnStream stream;
  int turn = 0;
  for (const FftStrategy strategy : both_strategies) {
    Fft<double> fft(context, x, {.strategy = strategy});
    const Layout& spectrum = fft.spectrum();
    Array<double> produced(context, x);
    Array<double> u(context, x);
    Modes u_hat(context, spectrum);
    Modes consumed(context, spectrum);
    produced.copy_from(std::vector(x.size(), 1.0));

    if (team.rank() == turn++ % team.size()) gpu::delay(stream, 0.05);
    device::copy(u.data(), produced.data(), x.size() * 8, stream);
    fft.forward(u, u_hat, stream);
    device::fill_zero(u.data(), x.size() * 8, stream);
    device::copy(consumed.data(), u_hat.data(), spectrum.size() * 16, stream);

    std::vector<std::complex<double>> modes(spectrum.size());
    consumed.copy_to(modes, stream);
    for_each_cell(spectrum.box(), [&](const Extents& k) {
      const double expected = k == Extents{0, 0, 0} ? 10 * 9 * 16 : 0;
      EXPECT_LT(std::abs(modes[spectrum.index(k)] - expected), 1e-10);
    });
  }
}

}  // namespace
}  // namespace gridloom::testing
