// Decompositions that line up with another: those of its parts, and of its faces.
#pragma once

#include <cstdint>
#include <memory>

#include "geometry/decomposition.hpp"

namespace gridloom::geometry {

/// The cells `first + i * step` of an axis, for `i < count`. They may run past its end.
struct Selection {
  std::int64_t first = 0;
  std::int64_t count = 1;
  std::int64_t step = 1;
  bool drops_axis = false;  ///< The count is then 1.
};

/// The decomposition of the selected cells, in which each stays on its rank. Cells past the end of
/// an axis go with its last one.
std::shared_ptr<const Decomposition> section_of(const Decomposition& whole,
                                                const AxisList<Selection>& selections);

}  // namespace gridloom::geometry
