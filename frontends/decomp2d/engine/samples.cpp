#include "samples.hpp"

#include <algorithm>

#include "errors.hpp"

namespace gridloom::decomp2d {
namespace {

/// Leaves each line's mean in its first cell. `field` is contiguous.
template <class Real>
void average_lines(const Field& field, int axis) {
  const std::int64_t length = field.shape[axis];
  const std::int64_t stride = field.strides[axis] / field.element.bytes();
  auto* const cells = reinterpret_cast<Real*>(field.address);
  std::vector<double> sums(stride);
  for (Real* lines = cells; lines < cells + field.cells(); lines += length * stride) {
    std::ranges::fill(sums, 0);
    for (std::int64_t along = 0; along < length; ++along) {
      for (std::int64_t i = 0; i < stride; ++i) sums[i] += lines[along * stride + i];
    }
    for (std::int64_t i = 0; i < stride; ++i) {
      lines[i] = static_cast<Real>(sums[i] / static_cast<double>(length));
    }
  }
}

}  // namespace

Grid coarse_grid(const Grid& fine, const Triple& skip, bool from_first) {
  if (std::ranges::min(skip) < 1) refuse("the skips {} must be positive", listed(skip));
  const Triple first = from_first ? Triple{} : Triple{skip[0] - 1, skip[1] - 1, skip[2] - 1};
  return {fine.fine, first, skip};
}

Field sampled(const Decomposition& decomposition, const Field& fine, const Grid& grid, int pencil) {
  const Grid fine_grid{.fine = grid.fine};
  decomposition.check_shape(fine, fine_grid, pencil);
  const Box owned = decomposition.ranks().box(fine_grid, pencil);
  const Box box = decomposition.ranks().box(grid, pencil);
  Extents first;
  for (int a = 0; a < 3; ++a)
    first.push_back(grid.first[a] + box.lo[a] * grid.step[a] - owned.lo[a]);
  return fine.section(first, box.extents(), grid.step);
}

Record plane_at(const Decomposition& decomposition, const Record& whole, int axis, int index) {
  Grid plane = whole.grid;
  plane.first[axis] = index;
  plane.step[axis] = plane.fine[axis];
  return {sampled(decomposition, whole.field, plane, whole.pencil), plane, whole.pencil,
          whole.stored};
}

Record mean_along(const Decomposition& decomposition, Exchanges& exchanges, const Record& whole,
                  int axis, std::vector<std::byte>& memory) {
  const Element element = whole.field.element;
  const Box box = decomposition.ranks().box(whole.grid, axis);
  memory.resize(box.volume() * element.bytes());
  const Field lines(memory.data(), box.extents(), element);
  exchanges.transpose(whole.grid, whole.pencil, axis, whole.field, lines);
  element.real_bytes == sizeof(float) ? average_lines<float>(lines, axis)
                                      : average_lines<double>(lines, axis);
  return plane_at(decomposition, {lines, whole.grid, axis, whole.stored}, axis, 0);
}

}  // namespace gridloom::decomp2d
