#include "geometry/section.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "support/integer.hpp"

namespace gridloom::geometry {
namespace {

/// How many of the selected cells lie before `bound`, on an axis of `extent` cells.
std::int64_t selected_before(std::int64_t bound, std::int64_t extent, const Selection& selection) {
  if (bound == extent) return selection.count;
  const std::int64_t span = std::max<std::int64_t>(bound - selection.first, 0);
  return std::min(divide_up(span, selection.step), selection.count);
}

Box selected_part(const Box& box, const Extents& extents, const AxisList<Selection>& selections) {
  Box part;
  bool is_missed = false;
  for (int a = 0; a < box.axes(); ++a) {
    const std::int64_t lo = selected_before(box.lo[a], extents[a], selections[a]);
    const std::int64_t hi = selected_before(box.hi[a], extents[a], selections[a]);
    if (selections[a].drops_axis) {
      is_missed |= lo == hi;
    } else {
      part.lo.push_back(lo);
      part.hi.push_back(hi);
    }
  }
  if (is_missed) part.hi = part.lo;
  return part;
}

}  // namespace

std::shared_ptr<const Decomposition> section_of(const Decomposition& whole,
                                                const AxisList<Selection>& selections) {
  Extents extents;
  for (const Selection& selection : selections) {
    if (!selection.drops_axis) extents.push_back(selection.count);
  }
  check_extents(extents);

  const auto* grid = dynamic_cast<const Grid*>(&whole);
  if (grid != nullptr && extents.size() == selections.size()) {
    Cuts cuts;
    for (int a = 0; a < extents.size(); ++a) {
      for (std::int64_t& point : cuts.emplace_back(grid->cuts(a))) {
        point = selected_before(point, whole.extents()[a], selections[a]);
      }
    }
    return std::make_shared<Grid>(grid->cut(extents, cuts));
  }
  std::vector<Box> boxes(whole.ranks());
  for (int rank = 0; rank < whole.ranks(); ++rank) {
    boxes[rank] = selected_part(whole.box(rank), whole.extents(), selections);
  }
  return std::make_shared<Bricks>(extents, std::move(boxes));
}

}  // namespace gridloom::geometry
