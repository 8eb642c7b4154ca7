#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <gridloom/options.hpp>

namespace gridloom::cli {

/// Where a benchmark runs. Names are those of this rank's hardware.
struct Machine {
  struct Gpu {
    std::string name;
    /// The most on any GPU.
    std::int64_t ranks_per_gpu;
    bool mps;
  };

  std::string cpu;
  std::string simd;
  std::string mpi;
  int ranks = 0;
  std::int64_t nodes = 0;
  std::optional<Gpu> gpu;
  /// What figures from this machine do not show.
  std::vector<std::string> caveats;
};

/// Collective. Deals the GPUs of each node out to its ranks in turn.
void select_gpu();

/// Collective. Looks at the current GPU only for device memory.
Machine survey_machine(Memory memory);

}  // namespace gridloom::cli
