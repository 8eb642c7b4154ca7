#pragma once

#include <vector>

#include "kernels/batches.hpp"
#include "kernels/host/thread_pool.hpp"
#include "schedule/sum.hpp"

namespace gridloom::kernels {

/// Passes of sums in host memory, as batches that go `from` a workspace `to` a field. A sum sweeps
/// its block once for each term. Unlike a copy, a sweep stores each byte exactly once.
class HostSums final : public Batches {
 public:
  HostSums(const std::vector<schedule::SumPass>& passes, ThreadPool& pool);

  void run(std::size_t index, std::span<const Buffers> fields, Stream stream) const override;

 private:
  struct Sweep {
    void (*kernel)(const Loops& loops, int factor, std::byte* from, std::byte* to);
    Loops loops;
    int factor;
    bool reads_workspace;
    int field;
    std::int64_t most_threads;
    bool is_whole_sum;  ///< So it may run at any time in its pass.
  };

  static Sweep sweep_for(const schedule::Sum& sum, const schedule::Sum::Term* term);
  static bool join(Sweep& earlier, const Sweep& later);
  void run(const Sweep& sweep, const Buffers& field) const;

  std::vector<std::vector<Sweep>> passes_;
  ThreadPool& pool_;
};

}  // namespace gridloom::kernels
