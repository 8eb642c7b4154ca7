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

  Storage storage() {
    Storage drawn{.in = one_of(all_kinds),
                  .out = one_of(all_kinds),
                  .in_place = coin(),
                  .fields = between(1, 3),
                  .element_bytes = one_of(element_sizes)};
    drawn.offset = drawn.element_bytes * between(0, 3);
    return drawn;
  }

 private:
  template <class List>
  void shuffle(List& list) {
    for (int i = 1; i < std::ssize(list); ++i) std::swap(list[i], list[between(0, i)]);
  }

  std::uint64_t state_;
};

}  // namespace gridloom::testing
