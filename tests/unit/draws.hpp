// Seeded random geometry.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <memory>

#include "geometry/boxes.hpp"
#include "geometry/decomposition.hpp"
#include "geometry/view.hpp"
#include "support/dice.hpp"

namespace gridloom::testing {

class Draws : public Dice {
 public:
  using Dice::Dice;

  /// From `least` to `most` on each axis.
  Extents list(int axes, int least, int most) {
    Extents drawn;
    for (int a = 0; a < axes; ++a) drawn.push_back(between(least, most));
    return drawn;
  }

  Order order(int axes) {
    Order drawn;
    for (int a = 0; a < axes; ++a) {
      drawn.push_back(a);
      std::swap(drawn[a], drawn[between(0, a)]);
    }
    return drawn;
  }

  /// A block of `block` cells, in any order, and half the time with gaps.
  geometry::View view(Extents block) {
    const int widest_gap = coin() ? 0 : 2;
    for (std::int64_t& extent : block) extent += between(0, widest_gap);
    const Order axes = order(block.size());
    return geometry::dense_view(block, axes, between(0, widest_gap));
  }

  /// A box inside `array`, which may be empty.
  Box region(const Extents& array) {
    Box drawn = geometry::whole(array);
    for (int a = 0; a < array.size(); ++a) {
      drawn.lo[a] = between(0, array[a] - 1);
      drawn.hi[a] = between(drawn.lo[a], array[a]);
    }
    return drawn;
  }

  /// An axis may have more parts than cells.
  AxisList<int> parts(int axes, int ranks) {
    auto drawn = AxisList<int>::filled(axes, 1);
    for (int factor = 2; ranks > 1; ++factor) {
      for (; ranks % factor == 0; ranks /= factor) drawn[between(0, axes - 1)] *= factor;
    }
    return drawn;
  }

  /// Some parts are empty.
  Cuts cuts(const Extents& array, const AxisList<int>& counts) {
    Cuts drawn;
    for (int a = 0; a < array.size(); ++a) {
      std::vector<std::int64_t> points{0, array[a]};
      while (std::ssize(points) <= counts[a]) points.push_back(between(0, array[a]));
      std::ranges::sort(points);
      drawn.push_back(points);
    }
    return drawn;
  }

  /// Boxes from random cuts, some of them empty.
  std::vector<Box> tiling(const Extents& array, int ranks) {
    std::vector<Box> boxes{geometry::whole(array)};
    while (std::ssize(boxes) < ranks) {
      Box& low = boxes[between(0, std::ssize(boxes) - 1)];
      Box high = low;
      const int axis = between(0, array.size() - 1);
      low.hi[axis] = high.lo[axis] = between(low.lo[axis], low.hi[axis]);
      boxes.insert(boxes.begin() + between(0, std::ssize(boxes)), high);
    }
    return boxes;
  }

  std::shared_ptr<geometry::Decomposition> decomposition(const Extents& array, int ranks) {
    if (coin()) return std::make_shared<geometry::Bricks>(array, tiling(array, ranks));
    const bool first_fastest = coin();
    const AxisList<int> counts = parts(array.size(), ranks);
    const geometry::Grid even(array, counts, first_fastest);
    return std::make_shared<geometry::Grid>(even.cut(array, coin() ? cuts(array, counts) : Cuts{}));
  }
};

/// Checks `property(Draws&)` for `seeds` seeds, and stops at the first that fails, naming it.
template <class Property>
void for_seeds(int seeds, const Property& property) {
  for (int seed = 1; seed <= seeds && !::testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Draws draws(seed * 0x9e3779b97f4a7c15U);
    property(draws);
  }
}

/// The element that holds `cell`.
inline std::int64_t element_of(const geometry::View& view, const Extents& cell) {
  std::int64_t element = view.offset;
  for (int a = 0; a < cell.size(); ++a) element += cell[a] * view.strides[a];
  return element;
}

}  // namespace gridloom::testing
