#include "bench/timing.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "support/quantile.hpp"
#include "world.hpp"

namespace gridloom::cli {
namespace {

/// Long enough to hide the clock, the skew after a barrier and the wait for a stream.
constexpr double sample_seconds = 5e-3;
constexpr int largest_batch = 1 << 16;
constexpr int fewest_samples = 3;

/// Seconds for each cycle of a batch. All ranks get the same answer, and so make the same choices.
double sample(const Contender& contender, const Backend& backend, int batch) {
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  for (int cycle = 0; cycle < batch; ++cycle) contender.run_cycle();
  backend.synchronize();
  return world::max(std::max(MPI_Wtime() - start, MPI_Wtick())) / batch;
}

struct Pace {
  int batch;
  int samples;
};

Pace find_pace(const Contender& contender, const Backend& backend, const Sampling& sampling) {
  int batch = 1;
  double cycle = sample(contender, backend, batch);
  // A first call may load kernels or fault pages in, so ask again where that is affordable.
  if (cycle * fewest_samples < sampling.budget_seconds) cycle = sample(contender, backend, batch);
  while (cycle * batch < sample_seconds && batch < largest_batch) {
    batch = static_cast<int>(std::min<double>(std::ceil(1.2 * sample_seconds / cycle),  //
                                              largest_batch));
    cycle = sample(contender, backend, batch);
  }
  const double affordable = sampling.budget_seconds / (cycle * batch);
  const double samples = std::min<double>(std::max<double>(affordable, fewest_samples),  //
                                          sampling.samples);
  return {batch, static_cast<int>(samples)};
}

/// Spreads `turns` evenly over `rounds`.
bool has_turn(std::int64_t round, int turns, int rounds) {
  return (round + 1) * turns / rounds > round * turns / rounds;
}

}  // namespace

double Timing::quantile(double fraction) const { return gridloom::quantile(seconds, fraction); }

std::vector<Timing> time_interleaved(const std::vector<Contender>& contenders,
                                     const Backend& backend, const Sampling& sampling,
                                     Progress& progress) {
  std::vector<Pace> paces;
  std::vector<Timing> timings;
  for (const Contender& contender : contenders) {
    progress.report("warming up " + contender.name);
    paces.push_back(find_pace(contender, backend, sampling));
    timings.push_back({contender.name, contender.role, paces.back().batch});
  }

  for (int round = 0; round < sampling.samples; ++round) {
    progress.report(fmt::format("timing, round {} of {}", round + 1, sampling.samples));
    for (std::size_t c = 0; c < contenders.size(); ++c) {
      const auto [batch, samples] = paces[c];
      if (!has_turn(round, samples, sampling.samples)) continue;
      // A short cycle would feel the state in which the previous contender left the caches.
      if (batch > 1) sample(contenders[c], backend, 1);
      timings[c].seconds.push_back(sample(contenders[c], backend, batch));
    }
  }
  for (Timing& timing : timings) std::sort(timing.seconds.begin(), timing.seconds.end());
  return timings;
}

}  // namespace gridloom::cli
