#pragma once

#include <cstdint>

namespace gridloom::kernels {

/// Which modes of a line a truncated spectrum keeps: those below `low`, and those from `high` on.
struct KeptModes {
  static constexpr std::uint32_t none = ~0U;

  std::uint32_t low = none;
  /// One more than `low` if the spectrum has a Nyquist mode there, which is written as 0 and read
  /// as 0.
  std::uint32_t low_cells = none;
  std::uint32_t high = none;
  std::uint32_t dropped = 0;

  [[nodiscard]] constexpr bool keeps(std::uint32_t mode) const { return mode - low >= high - low; }
  [[nodiscard]] constexpr bool has_cell(std::uint32_t mode) const {
    return mode - low_cells >= high - low_cells;
  }
  [[nodiscard]] constexpr std::uint32_t cell_of(std::uint32_t mode) const {
    return mode < high ? mode : mode - dropped;
  }
  /// A cell that exists, whether or not the mode has one.
  [[nodiscard]] constexpr std::uint32_t cell_or_first(std::uint32_t mode) const {
    const std::uint32_t cell = cell_of(mode);
    return has_cell(mode) ? cell : 0;
  }
};

}  // namespace gridloom::kernels
