// The arithmetic that ends a halo exchange: ghosts that are added to their owners and zeroed, and
// ghosts that mirror the cells behind a wall.
#pragma once

#include <vector>

#include <gridloom/box.hpp>
#include <gridloom/element.hpp>

#include "geometry/view.hpp"

namespace gridloom::schedule {

/// A block of a field, each cell of which becomes the sum of its terms, taken in their order. With
/// no terms, that is zero.
struct Sum {
  enum Source {
    cells,      ///< Of the field.
    moved,      ///< The same, and they are zeroed once they have been read.
    workspace,  ///< A block that a peer has sent.
  };

  struct Term {
    Source source = cells;
    geometry::View view;  ///< Here strides may be zero or negative.
    Box box{};            ///< What it reads of the field, in global coordinates.
    int factor = 1;
  };

  Box box;
  geometry::View view;
  detail::Element element;
  /// Whether the sum starts from what the cell holds.
  bool accumulates = false;
  std::vector<Term> terms{};
  /// It reads nothing that the exchange writes, so it may run beside that. Only a first pass has
  /// any.
  bool is_early = false;
  int field = -1;  ///< As in a Transfer.
};

/// Sums that may run side by side: none touches a cell that another writes.
using SumPass = std::vector<Sum>;

}  // namespace gridloom::schedule
