#pragma once

#include <cstddef>
#include <span>
#include <string>

#include <gridloom/layout.hpp>

namespace gridloom::cli {

/// The value of every cell of a field, as a hash of its global index. Works on host memory.
struct Oracle {
  int element_bytes;
  /// Tells the fields of one call apart.
  int field = 0;

  /// Writes the owned cells.
  void fill(const Layout& layout, std::span<std::byte> memory) const;

  /// Throws, naming `culprit` and the first wrong cell, unless every owned cell and every ghost
  /// holds its value. Ghosts wrap around on all axes.
  void check(const Layout& layout, std::span<std::byte> memory, const std::string& culprit) const;
};

}  // namespace gridloom::cli
