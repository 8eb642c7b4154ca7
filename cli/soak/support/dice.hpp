#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "support/trial.hpp"

namespace gridloom::testing {

/// Seeded random cases. Every rank draws the same numbers, on every platform.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : state_(seed) {}

  /// From `least` to `most`, both included.
  int between(std::int64_t least, std::int64_t most) {
    state_ = state_ * 6364136223846793005U + 1442695040888963407U;
    return static_cast<int>(least + static_cast<std::int64_t>(state_ >> 33) % (most - least + 1));
  }

  bool coin() { return between(0, 1) == 1; }

  template <class List>
  auto one_of(const List& list) {
    return list[between(0, std::ssize(list) - 1)];
  }

  /// 1 to 5 axes, and at most a few thousand cells.
  Extents extents() {
    constexpr std::array longest{200, 40, 14, 7, 5};
    const int axes = between(1, max_axes);
    Extents drawn;
    for (int a = 0; a < axes; ++a) drawn.push_back(between(1, longest[axes - 1]));
    return drawn;
  }

  /// Collective. Boxes from random cuts, some of them empty, each rank with its own padding.
  Layout layout(const Context& context, const Extents& extents, int widest_halo) {
    const int axes = extents.size();
    std::vector<Box> boxes{{Extents::filled(axes, 0), extents}};
    while (std::ssize(boxes) < context.size()) {
      Box& low = boxes[between(0, std::ssize(boxes) - 1)];
      Box high = low;
      const int axis = between(0, axes - 1);
      low.hi[axis] = high.lo[axis] = between(low.lo[axis], low.hi[axis]);
      boxes.push_back(high);
    }
    shuffle(boxes);

    LayoutOptions options;
    for (int a = 0; a < axes; ++a) {
      options.order.push_back(a);
      options.halo.push_back(between(0, widest_halo));
      options.padding.push_back(between(0, 2) * (context.rank() + a) % 3);
    }
    shuffle(options.order);
    return {context, extents, boxes[context.rank()], options};
  }

  /// Collective. Such boxes, slabs or pencils.
  Layout any_layout(const Context& context, const Extents& extents, int widest_halo) {
    Layout bricks = layout(context, extents, between(0, widest_halo));
    const LayoutOptions storage =
        coin() ? LayoutOptions{.order = bricks.order()}
               : LayoutOptions{bricks.order(), bricks.halo(), bricks.padding()};
    const int axis = between(0, extents.size() - 1);
    const int kind = between(0, 3);
    if (kind == 0 || extents.size() == 1) return bricks;
    if (kind == 1) return Slabs(context, extents).across(axis, storage);
    AxisList<int> ranks = AxisList<int>::filled(extents.size() - 1, 1);
    for (int left = context.size(), factor = 2; left > 1; ++factor) {
      for (; left % factor == 0; left /= factor) ranks[between(0, ranks.size() - 1)] *= factor;
    }
    const RankOrder order = coin() ? RankOrder::row_major : RankOrder::column_major;
    return Pencils(context, extents, {ranks, order}).along(axis, storage);
  }

  HaloOptions halo_options(int axes) {
    HaloOptions options{.faces_only = coin()};
    for (int a = 0; a < axes; ++a) {
      options.periodic.push_back(coin());
      options.sides.push_back(one_of(std::array{Side::both, Side::both, Side::low, Side::high}));
      if (between(0, 3) > 0) options.axes.push_back(a);
    }
    return options;
  }

  Storage storage() {
    Storage drawn{.in = one_of(all_kinds),
                  .out = one_of(all_kinds),
                  .in_place = coin(),
                  .fields = between(1, 3),
                  .element_bytes = one_of(element_sizes)};
    drawn.offset = drawn.element_bytes * between(0, 3);
    return drawn;
  }

  template <class List>
  void shuffle(List& list) {
    for (int i = 1; i < std::ssize(list); ++i) std::swap(list[i], list[between(0, i)]);
  }

 private:
  std::uint64_t state_;
};

}  // namespace gridloom::testing
