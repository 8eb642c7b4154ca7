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

/// Both take at most `terms_per_carry` terms of the method's type.
struct HostLoops {
  /// Adds all terms to one accumulator, and carries.
  void (*add_to_one)(const void* terms, std::int64_t count, void* accumulator);
  /// Adds each term to its lane. Returns false if it has left out any that do not fit their bins.
  bool (*add_to_lanes)(const void* terms, std::int64_t count, Lanes& lanes);
};

HostLoops host_loops(Method method);

}  // namespace gridloom::kernels::reduction
