// The pieces in which a GPU moves memory.
#pragma once

#include <cstdint>

namespace gridloom {

inline constexpr std::int64_t gpu_line_bytes = 128;   ///< Of its cache.
inline constexpr std::int64_t gpu_sector_bytes = 32;  ///< The least of a line that memory moves.

}  // namespace gridloom
