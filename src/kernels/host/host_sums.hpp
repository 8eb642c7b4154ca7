#pragma once

#include <array>
#include <span>
#include <vector>

#include "kernels/batches.hpp"
#include "kernels/host/thread_pool.hpp"
#include "kernels/sum_loops.hpp"

namespace gridloom::kernels {

/// One pass over the block of a sum, for one or two of its terms. Unlike a copy, it stores each
/// byte exactly once.
struct SumSweep {
  /// Of the target and of the two terms.
  using Pointers = std::array<std::byte*, 3>;

  /// Does the three fastest loops.
  void (*kernel)(const SumSweep& sweep, const Pointers& corners) = nullptr;
  int depth = 0;
  SumLoops::ByLoop counts{};
  std::array<SumLoops::Place, 3> places{};
  std::array<int, 2> factors{};
  bool reads_workspace = false;  ///< Only a sweep with one term may.
  int field = -1;
  std::int64_t most_threads = 0;
};

/// The sums of a halo exchange in host memory.
class HostSums {
 public:
  HostSums(const std::vector<schedule::SumPass>& passes, ThreadPool& pool);

  /// Each of `fields` goes `from` its workspace `to` the field itself. Allocates nothing.
  void run(std::span<const Buffers> fields) const;

 private:
  void run(const SumSweep& sweep, const Buffers& field) const;

  std::vector<SumSweep> sweeps_;
  ThreadPool& pool_;
};

}  // namespace gridloom::kernels
