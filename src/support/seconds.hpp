#pragma once

#include <fmt/core.h>

#include <string>

namespace gridloom {

/// As "12.34 ms".
inline std::string seconds_as_text(double seconds) {
  if (seconds >= 1) return fmt::format("{:.2f} s", seconds);
  if (seconds >= 1e-3) return fmt::format("{:.2f} ms", seconds * 1e3);
  return fmt::format("{:.2f} us", seconds * 1e6);
}

}  // namespace gridloom
