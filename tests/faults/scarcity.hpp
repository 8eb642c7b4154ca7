// Makes this process's requests to the system fail. The linker routes only the library's and the
// tests' calls through here, so MPI is not affected.
#pragma once

#include <cstddef>

namespace gridloom::testing {

struct Scarcity {
  /// Smaller requests to operator new always succeed: it takes some to report an error at all.
  static constexpr std::size_t least_bytes = 16 << 10;

  /// Counts down this thread's requests for memory of any kind, and fails the one that reaches 0.
  int requests_left = 0;
  /// Whether all later requests fail too, and whether one has.
  bool lasts = false;
  bool has_run_out = false;
  /// Peers cannot be reached, to pass them memory.
  bool is_isolated = false;
  /// Counts this thread's calls of operator new.
  long allocations = 0;
  std::size_t allocated_bytes = 0;
};

inline thread_local Scarcity scarcity;

}  // namespace gridloom::testing
