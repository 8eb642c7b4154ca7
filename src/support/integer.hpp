#pragma once

#include <cstdint>

namespace gridloom {

inline constexpr std::int64_t kib = 1024;
inline constexpr std::int64_t mib = 1024 * kib;
inline constexpr std::int64_t gib = 1024 * mib;

/// For `a >= 0` and `b > 0`.
constexpr std::int64_t divide_up(std::int64_t a, std::int64_t b) { return (a + b - 1) / b; }
constexpr std::int64_t round_up(std::int64_t a, std::int64_t b) { return divide_up(a, b) * b; }

constexpr void raise_to(std::int64_t& value, std::int64_t least) {
  value = value < least ? least : value;
}

/// Rounds towards minus infinity, for `b > 0`.
constexpr std::int64_t divide_down(std::int64_t a, std::int64_t b) {
  return a / b - (a % b < 0 ? 1 : 0);
}

}  // namespace gridloom
