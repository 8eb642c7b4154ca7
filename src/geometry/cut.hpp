#pragma once

#include <cstdint>
#include <vector>

#include <gridloom/box.hpp>

#include "geometry/view.hpp"

namespace gridloom::geometry {

/// The axes of `view`, fastest first.
Order order_of(const View& view);

/// Cuts a block of `extents` into parts of `step`, shorter at the high ends, listed in `order`.
std::vector<Box> tile(const Extents& extents, const Extents& step, const Order& order);

/// Cuts a block of `extents` into parts of at most `most_cells` cells, relative to its corner. The
/// parts stay long on the axes that are fastest in `from` and in `to`, so each copies efficiently.
std::vector<Box> cut(const Extents& extents, const View& from, const View& to,
                     std::int64_t most_cells);

}  // namespace gridloom::geometry
