// How values appear in messages.
#pragma once

#include <fmt/core.h>

#include <string>
#include <type_traits>

#include <gridloom/box.hpp>
#include <gridloom/options.hpp>

namespace gridloom {

inline std::string to_string(Side side) {
  if (side == Side::both) return "both";
  return side == Side::low ? "low" : "high";
}

/// As "{7, 11, 13}".
template <class T>
std::string to_string(const AxisList<T>& list) {
  std::string text;
  for (const T& value : list) {
    if (!text.empty()) text += ", ";
    if constexpr (std::is_enum_v<T>) {
      text += to_string(value);
    } else {
      text += fmt::format("{}", value);
    }
  }
  return "{" + text + "}";
}

/// As "[0, 4) x [2, 8)".
inline std::string to_string(const Box& box) {
  std::string text;
  for (int a = 0; a < box.axes(); ++a) {
    text += fmt::format("{}[{}, {})", a > 0 ? " x " : "", box.lo[a], box.hi[a]);
  }
  return text;
}

}  // namespace gridloom
