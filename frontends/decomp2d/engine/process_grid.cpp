#include "process_grid.hpp"

#include <algorithm>

#include "errors.hpp"

namespace gridloom::decomp2d {
namespace {

/// Which side of the process grid splits `axis`.
int side_of(int pencil, int axis) { return axis < pencil ? axis : axis - 1; }

std::array<int, 2> squarest_shape(int ranks) {
  int columns = 1;
  while (ranks % columns != 0 || columns < ranks / columns) ++columns;
  return {ranks / columns, columns};
}

}  // namespace

ProcessGrid::ProcessGrid(std::array<int, 2> shape, int ranks, int rank, Remainders remainders)
    : shape_(shape[0] > 0 && shape[1] > 0 ? shape : squarest_shape(ranks)),
      remainders_(remainders) {
  if (std::int64_t{shape_[0]} * shape_[1] != ranks) {
    refuse("p_row = {} and p_col = {} must multiply to the number of ranks, {}", shape_[0],
           shape_[1], ranks);
  }
  place_ = {rank / shape_[1], rank % shape_[1]};
}

int ProcessGrid::parts(int pencil, int axis) const {
  return axis == pencil ? 1 : shape_[side_of(pencil, axis)];
}

std::int64_t ProcessGrid::start_of(const Grid& grid, int pencil, int axis, int part) const {
  const int count = parts(pencil, axis);
  const int wide_parts = grid.fine[axis] % count;
  const int wide_before = remainders_ == Remainders::first
                              ? std::min(part, wide_parts)
                              : std::max(part - (count - wide_parts), 0);
  return grid.cells_before(axis, part * (grid.fine[axis] / count) + wide_before);
}

Cuts ProcessGrid::cuts(const Grid& grid, int pencil) const {
  Cuts cuts(3);
  for (int axis = 0; axis < 3; ++axis) {
    for (int part = 0; part <= parts(pencil, axis); ++part) {
      cuts[axis].push_back(start_of(grid, pencil, axis, part));
    }
  }
  return cuts;
}

Box ProcessGrid::box(const Grid& grid, int pencil) const {
  Box box;
  for (int axis = 0; axis < 3; ++axis) {
    const int part = axis == pencil ? 0 : place_[side_of(pencil, axis)];
    box.lo.push_back(start_of(grid, pencil, axis, part));
    box.hi.push_back(start_of(grid, pencil, axis, part + 1));
  }
  return box;
}

}  // namespace gridloom::decomp2d
