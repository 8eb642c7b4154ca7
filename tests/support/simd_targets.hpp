#pragma once

#include <hwy/targets.h>

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "kernels/host/host_copy.hpp"

namespace gridloom::testing {

/// The Highway targets that this CPU runs and the kernels were built for.
inline std::vector<std::int64_t> simd_targets() {
  std::vector<std::int64_t> found;
  std::set<std::string> names;
  for (std::int64_t left = hwy::SupportedTargets(); left != 0; left &= left - 1) {
    hwy::SetSupportedTargetsForTest(left);
    if (names.insert(kernels::simd_target()).second) found.push_back(left);
  }
  hwy::SetSupportedTargetsForTest(0);
  return found;
}

}  // namespace gridloom::testing
