#include "geometry/reduction.hpp"

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "geometry/boxes.hpp"

namespace gridloom::geometry {

Reduction reduction_of(const Placement& field, const AxisList<bool>& is_reduced) {
  const Decomposition& cells = field.decomposition();
  const auto set_axis = static_cast<int>(std::ranges::find(is_reduced, true) - is_reduced.begin());
  const auto kept_range = [&](Box box, std::int64_t first_set, std::int64_t end_set) {
    for (int a = 0; a < box.axes(); ++a) {
      if (!is_reduced[a]) continue;
      box.lo[a] = a == set_axis ? first_set : 0;
      box.hi[a] = a == set_axis ? end_set : 1;
    }
    return box;
  };

  // Two boxes that share a result cannot also start at the same place along the reduced axes.
  std::map<std::vector<std::int64_t>, std::int64_t> set_of_start;
  const auto sent_part = [&](const Box& box) {
    if (box.empty()) return kept_range(box, 0, 0);
    std::vector<std::int64_t> start(box.axes());
    for (int a = 0; a < box.axes(); ++a) start[a] = is_reduced[a] ? box.lo[a] : 0;
    const std::int64_t set = set_of_start.try_emplace(start, set_of_start.size()).first->second;
    return kept_range(box, set, set + 1);
  };
  for (int rank = 0; rank < cells.ranks(); ++rank) sent_part(cells.box(rank));
  const std::int64_t sets = std::ssize(set_of_start);

  const auto place = [&](std::int64_t set_count, const Order& order, const auto& part_of) {
    std::vector<Box> boxes(cells.ranks());
    for (int rank = 0; rank < cells.ranks(); ++rank) boxes[rank] = part_of(cells.box(rank));
    const Extents extents = kept_range(whole(cells.extents()), 0, set_count).hi;
    return Placement(std::make_shared<Bricks>(extents, std::move(boxes)), field.rank(), {order});
  };
  Order order = field.options().order;
  std::stable_partition(order.begin(), order.end(), [&](int axis) { return axis != set_axis; });
  return {place(sets, order, sent_part),
          place(sets, order, [&](const Box& box) { return kept_range(box, 0, sets); }),
          place(1, field.options().order, [&](const Box& box) { return kept_range(box, 0, 1); }),
          sets};
}

}  // namespace gridloom::geometry
