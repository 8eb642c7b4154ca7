#pragma once

#include <cstdint>

namespace gridloom::kernels {

/// Which modes of a line a truncated spectrum keeps: those below `low`, and those from `high` on.
struct KeptModes {
  static constexpr std::uint32_t none = ~0U;

  std::uint32_t low = none;
  /// One more than `low` if the spectrum has a Nyquist mode there, which is written as 0 and never
  /// read.
  std::uint32_t low_cells = none;
  std::uint32_t high = none;
  std::uint32_t dropped = 0;

  [[nodiscard]] constexpr bool keeps(std::uint32_t mode) const {
    return mode < low || mode >= high;
  }
  [[nodiscard]] constexpr bool has_cell(std::uint32_t mode) const {
    return mode < low_cells || mode >= high;
  }
  [[nodiscard]] constexpr std::uint32_t cell_of(std::uint32_t mode) const {
    return mode < high ? mode : mode - dropped;
  }
  /// A cell that may be read, whether or not the mode is kept.
  [[nodiscard]] constexpr std::uint32_t cell_or_first(std::uint32_t mode) const {
    return keeps(mode) ? cell_of(mode) : 0;
  }
};

}  // namespace gridloom::kernels
