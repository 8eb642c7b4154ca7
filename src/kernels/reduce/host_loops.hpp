// The loops over neighbouring terms, in the widest vectors that the processor has.
#pragma once

#include <cstdint>

#include "kernels/reduce/accumulators.hpp"
#include "kernels/reduce/walk.hpp"

namespace gridloom::kernels::reduction {

/// Accumulators side by side, word by word. A binned sum has its scale and its shares here, and any
/// other its one word.
struct alignas(64) Lanes {
  // The gaps keep the rows off each other's cache sets.
  double scale[host_lanes + 8];
  std::uint64_t words[BinnedSum::bins][host_lanes + 8];
};

/// Lanes take so many reads at once where they can, which saves loading and storing them.
inline constexpr int reads_per_batch = 4;

/// Each takes at most `terms_per_carry` terms of the method's type in a read.
struct HostLoops {
  /// Adds all terms to one accumulator, and carries.
  void (*add_to_one)(const void* terms, std::int64_t count, void* accumulator);

  /// Adds each term to its lane, from reads that lie `stride` terms apart. It skips a lane that has
  /// a term outside its bins, and then returns false.
  using ToLanes = bool (*)(const void* terms, std::int64_t stride, std::int64_t count, Lanes&);
  ToLanes add_read;
  ToLanes add_batch;
};

HostLoops host_loops(Method method);

}  // namespace gridloom::kernels::reduction
