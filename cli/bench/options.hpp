#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <gridloom/options.hpp>

namespace gridloom::cli {

enum class Operation { transpose, halo, fft, reduce };

/// The lists from the command line. An empty one leaves its setting to the environment.
struct Sweep {
  std::vector<std::string> sizes{"256"};
  std::vector<std::string> grids{"auto"};
  std::vector<std::string> orders{"natural"};
  std::vector<int> element_bytes{8};
  std::vector<std::string> buffers{"array"};
  std::vector<int> widths{1};
  std::vector<int> fields{1};
  std::vector<std::string> halo_variants{"plain"};
  std::vector<std::string> fft_types{"complex128"};
  std::vector<std::string> strategies{"auto"};
  std::vector<std::string> directions{"both"};
  std::vector<std::string> modes{"all"};
  std::vector<std::string> multipliers{"none"};
  std::vector<std::string> fft_variants{"plain"};
  std::vector<std::string> fft_axes{"xyz"};
  std::vector<std::string> summed_axes{"xyz"};
  std::vector<int> summed_widths{0};
  std::vector<int> delays{0};
  std::vector<std::string> syncs;
  std::vector<std::string> transports;
  std::vector<int> ranks_per_node;
  std::vector<std::int64_t> chunk_bytes;
  std::vector<int> threads;
};

struct Sampling {
  int samples = 15;
  /// For one contender in one case.
  double budget_seconds = 0.5;
};

struct Baselines {
  bool mpi = true;
  /// On a GPU: puts, with a stream synchronisation and an `MPI_Barrier` in every exchange.
  bool synchronised_puts = true;
};

struct BenchOptions {
  Operation operation = Operation::transpose;
  Memory memory = Memory::host;
  Sweep sweep;
  Sampling sampling;
  Baselines baselines;
  bool json = false;
};

}  // namespace gridloom::cli
