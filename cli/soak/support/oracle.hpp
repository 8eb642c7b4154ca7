// What memory must hold, worked out cell by cell from global indices. It uses a layout's box,
// origin and strides, and nothing else of the library.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <gridloom/gridloom.hpp>

namespace gridloom::testing {

using Bytes = std::span<std::byte>;

/// One field's values at one step: every byte depends on the cell and on the seed.
struct Pattern {
  int element_bytes = 8;
  std::uint64_t seed = 0;

  void write(const Extents& cell, std::byte* element) const;
};

/// Writes the owned cells.
void paint_owned(Bytes memory, const Layout& layout, const Pattern& pattern);

/// Writes the ghosts that a neighbour copies under `span_ghosts`, with values of their own.
void paint_spanned_ghosts(Bytes memory, const Layout& layout, const HaloOptions& options,
                          const Pattern& pattern);

/// Writes the ghosts that an exchange fills, if all ranks have painted with the two above.
void paint_filled_ghosts(Bytes memory, const Layout& layout, const HaloOptions& options,
                         const Pattern& pattern);

}  // namespace gridloom::testing
