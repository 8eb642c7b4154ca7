#include "support/oracle.hpp"

#include <algorithm>

namespace gridloom::testing {
namespace {

std::uint64_t mix(std::uint64_t word) {
  word = (word + 1) * 0x9e3779b97f4a7c15U;
  return word ^ (word >> 29);
}

/// Where a ghost lies, relative to the owned box and to the options of an exchange.
struct Ghost {
  int exchanged_axes = 0;  ///< The exchanged axes on which it is outside the box.
  bool spanned = false;    ///< It is outside the box on an axis that is not exchanged.
  bool wanted = true;      ///< It is on the chosen sides, and not beyond a wall.
  Extents source;          ///< The cell whose value it takes.
};

Ghost classify(const Extents& cell, const Layout& layout, const HaloOptions& options) {
  Ghost ghost{.source = cell};
  for (int a = 0; a < layout.axes(); ++a) {
    const bool below = cell[a] < layout.box().lo[a];
    if (!below && cell[a] < layout.box().hi[a]) continue;
    if (!options.axes.empty() && std::count(options.axes.begin(), options.axes.end(), a) == 0) {
      ghost.spanned = true;
      continue;
    }
    ++ghost.exchanged_axes;
    const std::int64_t extent = layout.extents()[a];
    ghost.source[a] = (cell[a] % extent + extent) % extent;
    const bool periodic = !options.periodic.empty() && options.periodic[a];
    const Side side = options.sides.empty() ? Side::both : options.sides[a];
    if (ghost.source[a] != cell[a] && !periodic) ghost.wanted = false;
    if (side == (below ? Side::high : Side::low)) ghost.wanted = false;
  }
  return ghost;
}

template <class Chosen>
void paint_ghosts(Bytes memory, const Layout& layout, const HaloOptions& options,
                  const Pattern& pattern, const Chosen& chosen) {
  if (layout.box().empty()) return;
  Box grown = layout.box();
  for (int a = 0; a < layout.axes(); ++a) {
    grown.lo[a] -= layout.halo()[a];
    grown.hi[a] += layout.halo()[a];
  }
  const Pattern of_spanned{pattern.element_bytes, ~pattern.seed};
  for_each_cell(grown, [&](const Extents& cell) {
    if (layout.box().contains(cell)) return;
    const Ghost ghost = classify(cell, layout, options);
    if (!chosen(ghost) || (ghost.spanned && !options.span_ghosts)) return;
    (ghost.spanned ? of_spanned : pattern)
        .write(ghost.source, &memory[layout.index(cell) * pattern.element_bytes]);
  });
}

}  // namespace

void Pattern::write(const Extents& cell, std::byte* element) const {
  std::uint64_t word = mix(seed);
  for (const std::int64_t index : cell) word = mix(word + static_cast<std::uint64_t>(index));
  for (int i = 0; i < element_bytes; ++i) {
    if (i % 8 == 0) word = mix(word);
    element[i] = static_cast<std::byte>(word >> (8 * (i % 8)));
  }
}

void paint_owned(Bytes memory, const Layout& layout, const Pattern& pattern) {
  for_each_cell(layout.box(), [&](const Extents& cell) {
    pattern.write(cell, &memory[layout.index(cell) * pattern.element_bytes]);
  });
}

void paint_spanned_ghosts(Bytes memory, const Layout& layout, const HaloOptions& options,
                          const Pattern& pattern) {
  paint_ghosts(memory, layout, options, pattern,
               [](const Ghost& ghost) { return ghost.exchanged_axes == 0; });
}

void paint_filled_ghosts(Bytes memory, const Layout& layout, const HaloOptions& options,
                         const Pattern& pattern) {
  paint_ghosts(memory, layout, options, pattern, [&](const Ghost& ghost) {
    return ghost.wanted && (options.faces_only ? ghost.exchanged_axes == 1  //
                                               : ghost.exchanged_axes >= 1);
  });
}

}  // namespace gridloom::testing
