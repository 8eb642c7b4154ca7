#include "geometry/cut.hpp"

#include <algorithm>

#include "geometry/boxes.hpp"
#include "geometry/placement.hpp"
#include "support/integer.hpp"

namespace gridloom::geometry {

Order order_of(const View& view) {
  Order order = natural_order(view.strides.size());
  std::stable_sort(order.begin(), order.end(),
                   [&](int a, int b) { return view.strides[a] < view.strides[b]; });
  return order;
}

std::vector<Box> tile(const Extents& extents, const Extents& step, const Order& order) {
  Extents counts;
  for (const int axis : order) counts.push_back(divide_up(extents[axis], step[axis]));
  std::vector<Box> parts;
  for_each_cell(whole(counts), [&](const Extents& index) {
    Box part = whole(extents);
    for (int i = 0; i < order.size(); ++i) {
      const int axis = order[i];
      part.lo[axis] = index[i] * step[axis];
      part.hi[axis] = std::min(extents[axis], part.lo[axis] + step[axis]);
    }
    parts.push_back(part);
  });
  return parts;
}

std::vector<Box> cut(const Extents& extents, const View& from, const View& to,
                     std::int64_t most_cells) {
  const auto fastest = [&](const Order& order) {
    const int* axis =
        std::find_if(order.begin(), order.end(), [&](int a) { return extents[a] > 1; });
    return axis == order.end() ? order[0] : *axis;
  };
  const Order order = order_of(from);
  const int read_axis = fastest(order);
  const int write_axis = fastest(order_of(to));

  Extents step = extents;
  const auto shorten = [&](int axis, std::int64_t multiple) {
    const std::int64_t fits = most_cells / (whole(step).volume() / step[axis]);
    if (fits < step[axis])
      step[axis] = std::min(step[axis], std::max(multiple, fits / multiple * multiple));
  };
  for (int i = order.size() - 1; i >= 0; --i) {
    if (order[i] != read_axis && order[i] != write_axis) shorten(order[i], 1);
  }
  for (const std::int64_t multiple : {64, 1}) {  // Whole tiles if there is room for one.
    shorten(write_axis, multiple);
    shorten(read_axis, multiple);
  }
  return tile(extents, step, order);
}

}  // namespace gridloom::geometry
