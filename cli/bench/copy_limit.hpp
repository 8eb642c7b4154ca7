#pragma once

#include <cstdint>
#include <vector>

#include "bench/backend.hpp"
#include "bench/contender.hpp"

namespace gridloom::cli {

/// One contiguous copy, which stands for one step of a cycle.
struct PlainCopy {
  const std::byte* from;
  std::byte* to;
  std::int64_t bytes;
};

/// A contender for each way to make plain copies in the backend's memory. Which is the fastest
/// depends on the size and the machine, so all of them are timed.
std::vector<Contender> copy_limits(Backend& backend, const std::vector<PlainCopy>& cycle);

}  // namespace gridloom::cli
