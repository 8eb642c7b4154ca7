#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "device/runtime.hpp"

namespace gridloom::testing {

/// What the program that runs trials supplies: the test suites, or the soak command.
struct Harness {
  /// Told of each difference from the oracle, on the rank that found it.
  std::function<void(const std::string&)> report;
  /// The library has no managed memory of its own, so plain device memory may stand in for it.
  device::Buffer (*allocate_managed)(std::int64_t bytes) = device::allocate;
  /// Set at the start of each test or episode, to the same number on all ranks, which may be
  /// threads.
  static inline thread_local std::uint64_t series = 0;
};

inline Harness harness;

/// Counts up, so ranks that make the same calls get the same numbers.
inline std::uint64_t next_series() { return ++harness.series; }

}  // namespace gridloom::testing
