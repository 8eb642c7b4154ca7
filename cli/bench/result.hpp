#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "bench/case.hpp"
#include "bench/timing.hpp"
#include "bench/workload.hpp"

namespace gridloom::cli {

/// The figures of one case, whose cells were all right.
struct Result {
  Case which;
  /// What one cycle delivers, summed over the ranks. Each byte is read once and written once.
  std::int64_t bytes;
  /// These two are the largest of any rank.
  Routes routes;
  std::int64_t workspace_bytes;
  std::vector<std::string> notes;
  std::vector<Timing> timings;

  /// Null if no contender has that role.
  [[nodiscard]] const Timing* fastest(Role role) const {
    const Timing* best = nullptr;
    for (const Timing& timing : timings) {
      if (timing.role == role && (!best || timing.median() < best->median())) best = &timing;
    }
    return best;
  }

  [[nodiscard]] double gigabytes_per_second(const Timing& timing) const {
    return static_cast<double>(bytes) / timing.median() / 1e9;
  }
};

}  // namespace gridloom::cli
