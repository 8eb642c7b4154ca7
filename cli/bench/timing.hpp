#pragma once

#include <string>
#include <vector>

#include "bench/backend.hpp"
#include "bench/contender.hpp"
#include "bench/options.hpp"
#include "bench/progress.hpp"

namespace gridloom::cli {

struct Timing {
  std::string name;
  Role role;
  /// Cycles in one sample.
  int batch;
  /// For one cycle on the slowest rank, in rising order.
  std::vector<double> seconds{};

  [[nodiscard]] double quantile(double fraction) const;
  [[nodiscard]] double median() const { return quantile(0.5); }
};

/// Collective. The contenders take turns, so that a machine whose speed drifts favours none.
std::vector<Timing> time_interleaved(const std::vector<Contender>& contenders,
                                     const Backend& backend, const Sampling& sampling,
                                     Progress& progress);

}  // namespace gridloom::cli
