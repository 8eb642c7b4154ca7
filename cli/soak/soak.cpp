// A run is a series of episodes. Each depends only on the seed, its number, the count of ranks and
// the fixed settings, so it can be replayed alone.
#include "soak/soak.hpp"

#include <cstdio>
#include <cstdlib>
#include <random>

#include "bench/machine.hpp"
#include "bench/progress.hpp"
#include "soak/episode.hpp"
#include "support/fail.hpp"
#include "support/harness.hpp"
#include "support/settings.hpp"
#include "world.hpp"

namespace gridloom::cli {
namespace {

using testing::Dice;

constexpr std::int64_t default_exchanges = 10'000;

/// Draws every setting, so that fixing one changes no later draw.
ContextOptions draw_settings(Dice& dice, ContextOptions fixed) {
  const auto fill = [](auto& option, auto drawn) { option = option.value_or(drawn); };
  fill(fixed.transport, dice.coin() ? Transport::automatic : Transport::mpi);
  fill(fixed.sync, dice.coin() ? Sync::signal : Sync::barrier);
  fill(fixed.ranks_per_node, dice.coin() ? 0 : dice.between(1, std::max(1, world::size() - 1)));
  fill(fixed.chunk_bytes, dice.one_of(std::array{0, 0, 200, 4096}));
  fill(fixed.threads, dice.one_of(std::array{1, 1, 1, 2}));
  return fixed;
}

std::string replay_command(const ContextOptions& settings_used, std::uint32_t seed, int episode) {
  std::string variables;
  for (const Setting& setting : settings()) {
    const std::string value = setting.write(settings_used);
    if (!value.empty()) variables += fmt::format("{}={} ", setting.variable, value);
  }
  return fmt::format("{}mpiexec -n {} gridloom soak --memory {} --seed {} --episode {}", variables,
                     world::size(), to_string(settings_used.memory), seed, episode);
}

void play(const ContextOptions& fixed, std::uint32_t seed, int episode, Tally& tally) {
  Dice dice(std::mt19937_64(std::uint64_t{seed} << 32U | static_cast<unsigned>(episode))());
  const ContextOptions drawn = draw_settings(dice, fixed);
  const std::string replay = "\nTo replay it: " + replay_command(drawn, seed, episode);
  testing::harness.series = dice.between(0, 1 << 30);
  // Unwinding would fail the peers' calls, and their errors would bury this one.
  testing::harness.report = [replay](const std::string& difference) {
    fmt::print(stderr, "gridloom: rank {} has a wrong cell. {}{}\n", world::rank(), difference,
               replay);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  };
  try {
    run_episode(Context(MPI_COMM_WORLD, drawn), dice, tally);
  } catch (...) {
    const Error error = current_error();
    throw Error(error.kind(), error.what() + replay);
  }
}

void print_summary(const Tally& tally, int episodes, double seconds) {
  const std::int64_t bytes = world::sum(tally.checked_bytes);
  if (!world::is_root()) return;
  fmt::print("Every cell was correct, in {} episodes and {:.0f} s.\n", episodes, seconds);
  const auto row = [](std::int64_t count, const char* what) {
    fmt::print("{:>14} {}\n", count, what);
  };
  row(tally.exchanges(), "exchanges");
  row(tally.transposes, "  transposes");
  row(tally.halos, "  halo exchanges");
  row(tally.started, "  begun by start, and finished in each rank's own order");
  row(tally.networked, "  with a peer on the network route");
  row(tally.ffts, "FFTs");
  row(tally.plans, "plans");
  row(bytes, "bytes of exchanges compared");
}

}  // namespace

void run_soak(const SoakOptions& options) {
  const ContextOptions fixed = with_environment(options.context);
  if (fixed.memory == Memory::device) select_gpu();
  const auto seed = static_cast<std::uint32_t>(
      world::max(std::int64_t{options.seed.value_or(std::random_device()())}));
  if (world::is_root()) {
    fmt::print("Seed {}, {} ranks, {} memory.\n", seed, world::size(), to_string(fixed.memory));
    std::fflush(stdout);
  }

  const std::int64_t most_exchanges =
      options.exchanges.value_or(options.seconds ? INT64_MAX : default_exchanges);
  const double began = MPI_Wtime();
  Progress progress;
  progress.begin(fmt::format("seed {}", seed));
  Tally tally;
  for (int episodes = 1;; ++episodes) {
    const int episode = options.episode.value_or(episodes);
    progress.report(fmt::format("episode {}, after {} exchanges and {} FFTs", episode,
                                tally.exchanges(), tally.ffts));
    play(fixed, seed, episode, tally);
    const double seconds = world::max(MPI_Wtime() - began);
    if (options.episode || tally.exchanges() >= most_exchanges ||
        (options.seconds && seconds >= *options.seconds)) {
      return print_summary(tally, episodes, seconds);
    }
  }
}

}  // namespace gridloom::cli
