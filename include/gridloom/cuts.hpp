#pragma once

#include <cstdint>
#include <vector>

namespace gridloom {

/// By global axis, where each part starts, and then the extent: {0, 2, 4, 7, 10} cuts 10 cells into
/// 2, 2, 3 and 3. Equal neighbours make an empty part. An axis with an empty list is cut evenly.
using Cuts = std::vector<std::vector<std::int64_t>>;

}  // namespace gridloom
