#pragma once

#include <algorithm>
#include <cstdint>

#include "copy/batches.hpp"
#include "support/integer.hpp"

namespace gridloom::exchange {

/// How many fields one rank can park at once, in a workspace about as large as its output, but no
/// fewer than `least`. A round carries the smallest such count of all ranks.
inline int fields_that_fit(std::int64_t output_bytes, std::int64_t parked_bytes, int least) {
  const std::int64_t room = std::max(output_bytes, mib);
  const std::int64_t fit = parked_bytes > 0 ? room / parked_bytes : copy::max_fields;
  return static_cast<int>(std::clamp<std::int64_t>(fit, least, copy::max_fields));
}

}  // namespace gridloom::exchange
