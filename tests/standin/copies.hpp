#pragma once

#include <cstdint>

namespace gridloom::standin {

/// What the launches of the copying kernel have been given to copy. It stays 0 on a real GPU.
inline std::int64_t copied_bytes = 0;

}  // namespace gridloom::standin
