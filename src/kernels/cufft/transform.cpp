// A GPU's transforms: a slice is cut into tiles, and each is a few launches.
#include "kernels/transform.hpp"

#include <algorithm>
#include <deque>

#include "geometry/boxes.hpp"
#include "geometry/cut.hpp"
#include "kernels/cufft/tile_kernel.hpp"
#include "kernels/private_memory.hpp"

namespace gridloom::kernels {
namespace {

/// The extents of a tile of about `most_bytes`, on `to`'s side. It is whole on the task's axes, and
/// grows first along the rows that it is read in, and those along `row_axis` that it is written in.
Extents tile_extents(const Task& task, int row_axis, std::int64_t most_bytes) {
  constexpr std::int64_t least_row_bytes = 64;
  const Extents& all = task.to.extents;
  Order order = geometry::order_of(task.from.view());
  std::stable_partition(order.begin() + 1, order.end(), [&](int a) { return a == row_axis; });
  Extents tile = Extents::filled(all.size(), 1);
  tile[order[0]] = tile[row_axis] = least_row_bytes / task.to.element_bytes();
  for (int a = 0; a < all.size(); ++a) {
    tile[a] = schedule::contains(task.axes, a) ? all[a] : std::min(tile[a], all[a]);
  }
  return grown(tile, all, order, most_bytes / task.to.element_bytes());
}

/// The kernels for tiles of one size.
struct TileShape {
  TileShape(TileResources& shared, const Task& tile)
      : task(tile), direct(shared, tile, true), buffered(shared, tile, false) {}

  Task task;
  TileKernel direct;
  TileKernel buffered;
};

/// A wave is one tile.
struct GpuTransform final : Transform {
  struct Tile {
    const TileShape& shape;
    int target;
    std::int64_t from_offset;
    std::int64_t to_offset;
  };

  [[nodiscard]] std::size_t waves() const override { return tiles.size(); }

  void run(std::size_t wave, const std::byte* source, std::span<std::byte* const> targets,
           Stream stream) const override {
    const auto& [shape, target, from_offset, to_offset] = tiles[wave];
    const std::byte* from = source + from_offset;
    std::byte* to = targets[target] + to_offset;
    (shape.direct.accepts(from, to) ? shape.direct : shape.buffered).run(from, to, stream);
  }

  std::vector<Tile> tiles;
};

class GpuTransforms final : public Transforms {
 public:
  GpuTransforms(const schedule::FftProblem& problem, std::int64_t slice_bytes)
      : Transforms(problem), tile_bytes_(slice_bytes) {}

  std::unique_ptr<Transform> plan(const schedule::Step& step,
                                  const schedule::Slice& slice) override {
    auto made = std::make_unique<GpuTransform>();
    const Box& cells = slice.cells;
    if (cells.empty()) return made;
    const Store store = stores_of(step, slice).front();
    const schedule::Arithmetic& arithmetic = step.arithmetic;
    const int real_bytes = problem().types.real_bytes;
    const geometry::View from = step.from.view(cells);
    Task task{arithmetic.axes,
              arithmetic.direction == schedule::forward,
              arithmetic.factor,
              {{}, from.strides, real_bytes, arithmetic.reads_complex},
              {cells.extents(), store.view.strides, real_bytes, arithmetic.yields_complex},
              arithmetic.preserves_source};

    const Extents tile = tile_extents(task, stored_order(problem(), step)[0], tile_bytes_);
    for (const Box& part : geometry::tile(cells.extents(), tile, geometry::order_of(from))) {
      task.from.extents = task.to.extents = part.extents();
      for (const int axis : task.axes) task.from.extents[axis] = step.from.box().extent(axis);
      made->tiles.push_back({shape_for(task), store.target,
                             from.at(part.lo).offset * task.from.element_bytes(),
                             store.view.at(part.lo).offset * step.element_bytes});
    }
    return made;
  }

  std::int64_t allocate() override {
    for (const int b : {0, 1}) shared_.buffers[b] = allocate_private(true, shared_.bytes[b]);
    return shared_.engine->allocate() + shared_.bytes[0] + shared_.bytes[1];
  }

 private:
  const TileShape& shape_for(const Task& tile) {
    const auto known = std::ranges::find(shapes_, tile, &TileShape::task);
    return known != shapes_.end() ? *known : shapes_.emplace_back(shared_, tile);
  }

  std::int64_t tile_bytes_;
  TileResources shared_{problem()};
  std::deque<TileShape> shapes_;
};

}  // namespace

std::unique_ptr<Transforms> make_gpu_transforms(const schedule::FftProblem& problem,
                                                std::int64_t slice_bytes) {
  return std::make_unique<GpuTransforms>(problem, slice_bytes);
}

}  // namespace gridloom::kernels
