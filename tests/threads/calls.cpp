// The library's own executor, signals and copies, between ranks that are threads.
#include <fmt/core.h>

#include <cstdlib>

#include "fft/draws.hpp"
#include "fft/fft_trial.hpp"
#include "job.hpp"
#include "support/dice.hpp"
#include "support/harness.hpp"

namespace gridloom::testing {
namespace {

[[noreturn]] void give_up(const std::string& why) {
  fmt::print(stderr, "{}\n", why);
  std::abort();
}

/// Two plans in flight, which half of the ranks finish in the other order.
void overlap_exchanges(const Context& context, Dice& dice) {
  const Extents extents = dice.extents();
  const Layout from = dice.any_layout(context, extents, 1);
  const Layout to = dice.any_layout(context, extents, 1);
  const HaloOptions options = dice.halo_options(extents.size());
  std::array trials{Trial::transpose(context, from, to, dice.storage()),
                    Trial::halo(context, from, options, dice.storage())};
  for (int step = 0; step < 5; ++step) {
    for (Trial& trial : trials) {
      trial.prepare();
      trial.start();
    }
    for (const int turn : {0, 1}) {
      Trial& trial = trials[(context.rank() + turn) % 2];
      trial.plan().finish();
      trial.check();
    }
  }
}

void transform(const Context& context, Dice& dice) {
  const FftCase drawn = draw_fft(dice, context);
  FftTrial trial(context, drawn.layout, drawn.types, drawn.options, drawn.storage);
  for (int step = 0; step < 2; ++step) trial.exercise();
}

/// Rank 0 drops a call in flight, and reuses its memory while its peers may be about to write it.
void abandon_a_call(const Context& context) {
  const Slabs slabs(context, {40, 40, 20});
  Trial trial = Trial::transpose(context, slabs.across(0), slabs.across(1));
  trial.prepare();
  try {
    trial.start();
    context.rank() == 0 ? trial.drop_plan() : trial.plan().finish();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::peer_failed) throw;
  }
  trial.prepare();
}

void make_calls(const ContextOptions& options) {
  Context context(MPI_COMM_WORLD, options);
  Dice dice(*options.threads);
  for (int round = 0; round < 12; ++round) {
    overlap_exchanges(context, dice);
    transform(context, dice);
    abandon_a_call(context);
  }
  context.close();
}

}  // namespace
}  // namespace gridloom::testing

int main() {
  using namespace gridloom;
  testing::harness.report = testing::give_up;
  for (const Sync sync : {Sync::signal, Sync::barrier}) {
    for (const int threads : {1, 2}) {
      // Small chunks give an FFT several tiles.
      testing::run_job([&] {
        testing::make_calls({.transport = Transport::mpi,
                             .sync = sync,
                             .ranks_per_node = 0,
                             .timeout = 60,
                             .threads = threads,
                             .chunk_bytes = 64});
      });
    }
  }
}
