#include "bench/baseline/neighbours.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "world.hpp"

namespace gridloom::cli::baseline {
namespace {

constexpr int low = 0;
constexpr int high = 1;

/// The four slabs of one axis, which all have the same extents.
struct Faces {
  Extents extents;
  std::array<geometry::View, 2> owned;
  std::array<geometry::View, 2> ghosts;
  std::int64_t cells;
};

Faces faces_of(const Layout& layout, int axis) {
  Box span = layout.box();
  for (int a = 0; a < axis; ++a) {
    span.lo[a] -= layout.halo()[a];
    span.hi[a] += layout.halo()[a];
  }
  const std::int64_t width = layout.halo()[axis];
  const auto slab_from = [&](std::int64_t start) {
    Box slab = span;
    slab.lo[axis] = start;
    slab.hi[axis] = start + width;
    return slab;
  };
  const auto view_from = [&](std::int64_t start) { return view_of(layout, slab_from(start)); };
  const std::int64_t lo = span.lo[axis];
  const std::int64_t hi = span.hi[axis];
  return {slab_from(lo).extents(),
          {view_from(lo), view_from(hi - width)},
          {view_from(lo - width), view_from(hi)},
          slab_from(lo).volume()};
}

/// The rank `step` places away along `axis`, which is y or z.
int neighbour(const AxisList<int>& grid, int axis, int step) {
  AxisList<int> place{world::rank() / grid[1], world::rank() % grid[1]};
  place[axis - 1] = (place[axis - 1] + step + grid[axis - 1]) % grid[axis - 1];
  return place[0] * grid[1] + place[1];
}

std::int64_t largest_face(const Layout& layout) {
  return std::max(faces_of(layout, 1).cells, faces_of(layout, 2).cells);
}

}  // namespace

Neighbours::Neighbours(Backend& backend, const Layout& layout, const AxisList<int>& grid,
                       std::vector<Bytes> fields, int element_bytes)
    : fields_(std::move(fields)),
      buffers_(backend, 2 * largest_face(layout) * std::ssize(fields_) * element_bytes) {
  for (int axis = 0; axis < 3; ++axis) {
    Stage& stage = stages_[axis];
    const Faces faces = faces_of(layout, axis);
    const auto block = [&](const geometry::View& from, const geometry::View& to) {
      return kernels::Shape{faces.extents, from, to, element_bytes};
    };
    if (axis == 0 || grid[axis - 1] == 1) {
      stage.wrap = block_copy(backend, {block(faces.owned[low], faces.ghosts[high]),
                                        block(faces.owned[high], faces.ghosts[low])});
    } else {
      stage.neighbours = {neighbour(grid, axis, -1), neighbour(grid, axis, +1)};
      stage.message_bytes = static_cast<int>(faces.cells * std::ssize(fields_) * element_bytes);
      for (std::int64_t field = 0; field < std::ssize(fields_); ++field) {
        const auto slot = [&](int side) {
          const std::int64_t index = side * std::ssize(fields_) + field;
          return geometry::dense_view(faces.extents, layout.order(), index * faces.cells);
        };
        stage.pack.push_back(block_copy(
            backend, {block(faces.owned[low], slot(low)), block(faces.owned[high], slot(high))}));
        stage.unpack.push_back(block_copy(
            backend, {block(slot(low), faces.ghosts[low]), block(slot(high), faces.ghosts[high])}));
      }
    }
  }
}

void Neighbours::run() const {
  for (const Stage& stage : stages_) {
    if (stage.wrap) {
      for (const Bytes field : fields_) stage.wrap(field.data(), field.data());
    } else {
      exchange(stage);
    }
  }
}

void Neighbours::exchange(const Stage& stage) const {
  const int bytes = stage.message_bytes;
  for (std::size_t f = 0; f < fields_.size(); ++f)
    stage.pack[f](fields_[f].data(), buffers_.outbox());
  const std::byte* const outgoing = buffers_.post(2 * bytes);

  // The tag is the side of the ghosts, as both neighbours may be the same rank.
  MPI_Request requests[4];
  for (const int side : {low, high}) {
    MPI_Irecv(buffers_.inbox() + side * bytes, bytes, MPI_BYTE, stage.neighbours[side], side,
              MPI_COMM_WORLD, &requests[side]);
  }
  for (const int side : {low, high}) {
    MPI_Isend(outgoing + side * bytes, bytes, MPI_BYTE, stage.neighbours[side], 1 - side,
              MPI_COMM_WORLD, &requests[2 + side]);
  }
  MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);

  const std::byte* const incoming = buffers_.collect(2 * bytes);
  for (std::size_t f = 0; f < fields_.size(); ++f) stage.unpack[f](incoming, fields_[f].data());
}

}  // namespace gridloom::cli::baseline
