#include "executor/footprint.hpp"

#include <algorithm>

#include "geometry/boxes.hpp"
#include "geometry/cut.hpp"

namespace gridloom::executor {
namespace {

/// Whether a cell of `box` is stored in an element from `first` to `last`.
bool has_cell_within(const geometry::Placement& placement, const Box& box, std::int64_t first,
                     std::int64_t last) {
  const geometry::View view = placement.view(box);
  const Order order = geometry::order_of(view);
  const auto element_of = [&](std::int64_t nth) {
    std::int64_t element = view.offset;
    for (const int axis : order) {
      element += nth % box.extent(axis) * view.strides[axis];
      nth /= box.extent(axis);
    }
    return element;
  };
  // Taken in memory order, the cells' elements rise.
  std::int64_t below = 0;
  for (std::int64_t above = box.volume(); below < above;) {
    const std::int64_t middle = below + (above - below) / 2;
    element_of(middle) < first ? below = middle + 1 : above = middle;
  }
  return below < box.volume() && element_of(below) <= last;
}

/// Whether `use` touches a byte of the span of `other`, which overlaps its own.
bool reaches_into(const Use& use, const Use& other) {
  if (use.footprint == nullptr) return true;
  const Footprint& mine = *use.footprint;
  const std::int64_t from = other.start - use.start;
  const std::int64_t first = std::max<std::int64_t>(from, 0) / mine.element_bytes;
  const std::int64_t last = (from + other.bytes - 1) / mine.element_bytes;
  return std::ranges::any_of(mine.cells, [&](const Box& box) {
    return has_cell_within(*mine.placement, box, first, last);
  });
}

/// Whether each cell has the same address in both.
bool are_stored_alike(const Use& a, const Use& b) {
  if (a.footprint == nullptr || b.footprint == nullptr) return false;
  const geometry::Placement& one = *a.footprint->placement;
  const geometry::Placement& other = *b.footprint->placement;
  return a.start == b.start && a.footprint->element_bytes == b.footprint->element_bytes &&
         one.box() == other.box() && one.view(one.box()).offset == other.view(one.box()).offset &&
         one.view(one.box()).strides == other.view(one.box()).strides;
}

}  // namespace

bool overlap(const Use& a, const Use& b) {
  const std::int64_t gap = b.start - a.start;
  return a.bytes > 0 && b.bytes > 0 && gap < a.bytes && -gap < b.bytes;
}

bool conflict(const Use& a, const Use& b) {
  if (!(a.is_written || b.is_written) || !overlap(a, b)) return false;
  if (!are_stored_alike(a, b)) return reaches_into(a, b) && reaches_into(b, a);
  return std::ranges::any_of(a.footprint->cells, [&](const Box& mine) {
    return std::ranges::any_of(b.footprint->cells, [&](const Box& theirs) {
      return !geometry::intersection(mine, theirs).empty();
    });
  });
}

}  // namespace gridloom::executor
