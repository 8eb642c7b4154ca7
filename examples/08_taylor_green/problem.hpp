#pragma once

#include <array>
#include <charconv>
#include <cstdint>
#include <string>

namespace taylor_green {

/// What a restart must not change.
struct Problem {
  std::int64_t size;  ///< Points along each side of the periodic box, which is 2 pi long.
  double reynolds;
  double dt;

  [[nodiscard]] double viscosity() const { return 1 / reynolds; }
  /// The two-thirds rule: products of so many modes alias only to those that are dropped.
  [[nodiscard]] std::int64_t modes() const { return (size - 1) / 3 * 2 + 1; }
};

/// The shortest text that an option reads as this very number.
inline std::string exactly(double number) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), number).ptr};
}

}  // namespace taylor_green
