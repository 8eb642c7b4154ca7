#pragma once

#include <cstdint>

namespace gridloom::kernels::gpu {

/// Divides numbers below 2^31 by a multiplication and a shift.
struct Divisor {
  std::uint32_t value = 1;
  std::uint32_t multiplier = 1;
  std::uint32_t shift = 0;

  static constexpr Divisor of(std::int64_t value) {
    std::uint32_t shift = 0;
    while ((std::int64_t{1} << shift) < value) ++shift;
    const std::int64_t multiplier = (((std::int64_t{1} << shift) - value) << 32) / value + 1;
    return {static_cast<std::uint32_t>(value), static_cast<std::uint32_t>(multiplier), shift};
  }

  /// Leaves the quotient in `n`, and returns the remainder.
  constexpr std::uint32_t split(std::uint32_t& n) const {
    const auto high = static_cast<std::uint32_t>(std::uint64_t{n} * multiplier >> 32U);
    const std::uint32_t quotient = (high + n) >> shift;
    const std::uint32_t remainder = n - quotient * value;
    n = quotient;
    return remainder;
  }
};

}  // namespace gridloom::kernels::gpu
