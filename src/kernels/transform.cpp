#include "kernels/transform.hpp"

#include <algorithm>

#include "geometry/boxes.hpp"
#include "geometry/cut.hpp"
#include "kernels/host/cache_line.hpp"
#include "kernels/tile_kernel.hpp"
#include "support/integer.hpp"

namespace gridloom::kernels {
namespace {

using schedule::contains;
using schedule::Step;

/// The extents of a tile of about `most_bytes`, on `to`'s side. It is whole on the task's axes, and
/// grows first along the rows that it is read in, and those along `row_axis` that it is written in.
Extents tile_extents(const Task& task, int row_axis, std::int64_t most_bytes) {
  const Extents& all = task.to.extents;
  Order order = geometry::order_of(task.from.view());
  std::stable_partition(order.begin() + 1, order.end(), [&](int a) { return a == row_axis; });
  Extents tile = Extents::filled(all.size(), 1);
  tile[order[0]] = tile[row_axis] = line_bytes / task.to.element_bytes();
  for (int a = 0; a < all.size(); ++a) {
    tile[a] = contains(task.axes, a) ? all[a] : std::min(tile[a], all[a]);
  }
  for (const int axis : order) {
    const std::int64_t least = tile[axis];
    const std::int64_t bytes = geometry::whole(tile).volume() * task.to.element_bytes();
    const std::int64_t fits = least * std::max<std::int64_t>(most_bytes / bytes, 1);
    // Near-equal parts, and no sliver at the end.
    const std::int64_t parts = std::max<std::int64_t>((all[axis] + fits / 2) / fits, 1);
    tile[axis] = std::min(all[axis], round_up(divide_up(all[axis], parts), least));
    if (tile[axis] < all[axis]) break;
  }
  return tile;
}

/// The task that yields `cells`, and leaves its tiles in their buffers.
Task task_for(const Step& step, const Box& cells, int real_bytes) {
  const schedule::Arithmetic& arithmetic = step.arithmetic;
  Task task{arithmetic.axes,
            arithmetic.direction == schedule::forward,
            arithmetic.factor,
            {cells.extents(), step.from.view(cells).strides, real_bytes, arithmetic.reads_complex},
            {cells.extents(), {}, real_bytes, arithmetic.yields_complex},
            arithmetic.preserves_source};
  for (const int axis : task.axes) task.from.extents[axis] = step.from.box().extent(axis);
  return task;
}

}  // namespace

std::vector<Transform::Store> Transform::stores_of(const Step& step, const schedule::Slice& slice) {
  if (step.kind == Step::staged) return {{slice.cells, slice_buffer, slice.view, 0}};
  std::vector<Store> stores;
  const auto add = [&](const std::vector<schedule::Transfer>& blocks, int target) {
    for (const schedule::Transfer& block : blocks) {
      const bool is_sent_later = target == slice_buffer;
      stores.push_back(
          {geometry::shifted(geometry::whole(block.extents), block.from_corner), target,
           is_sent_later ? block.from : block.to,
           (is_sent_later ? slice.cells : step.to.box()).volume() * step.element_bytes});
    }
  };
  for (int p = 0; p < std::ssize(slice.direct); ++p) add(slice.direct[p].sends, first_peer + p);
  for (const schedule::Peer& peer : slice.network) add(peer.sends, slice_buffer);
  add(slice.own, own);
  return stores;
}

Transform::Transform(KernelCache& cache, const Step& step, const schedule::Slice& slice)
    : cache_(&cache) {
  using namespace geometry;
  if (slice.cells.empty()) return;
  const std::vector<Store> stores = stores_of(step, slice);
  const bool scatters = stores.size() > 1;
  Task task = task_for(step, slice.cells, cache.problem().types.real_bytes);
  if (!scatters) {
    only_target_ = stores[0].target;
    task.to.strides = stores[0].view.strides;
    task.bytes_per_call = stores[0].bytes_per_call;
  }
  const int row_axis = step.kind == Step::staged ? cache.problem().order_for(task.axes)[0]
                                                 : step.to.options().order[0];

  const Extents step_extents = tile_extents(task, row_axis, cache.tile_bytes());
  for (const Box& part : tile(task.to.extents, step_extents, order_of(task.from.view()))) {
    Task one = task;
    one.from.extents = one.to.extents = part.extents();
    for (const int axis : task.axes) one.from.extents[axis] = task.from.extents[axis];
    const Box cells = shifted(part, slice.cells.lo);
    Tile& added = tiles_.emplace_back(Tile{&cache.shape_for(one),
                                           step.from.view(cells).offset * task.from.element_bytes(),
                                           stores[0].view.at(part.lo).offset * step.element_bytes,
                                           {}});
    if (!scatters) continue;

    const View buffer = cache.buffer_for(task.axes, part.extents(), task.to.is_complex).view();
    for (const Store& store : stores) {
      const Box common = intersection(cells, store.cells);
      if (common.empty()) continue;
      const Shape shape{common.extents(), buffer.at(negated(cells.lo)).at(common.lo),
                        store.view.at(negated(store.cells.lo)).at(common.lo), step.element_bytes};
      added.copies.emplace_back(store.target, HostCopy(shape, stores_for(store.bytes_per_call)));
    }
  }
}

std::size_t Transform::waves() const {
  return divide_up(std::ssize(tiles_), cache_->pool().size());
}

void Transform::run(std::size_t wave, const std::byte* source, std::span<std::byte* const> targets,
                    Stream stream) const {
  ThreadPool& pool = cache_->pool();
  if (pool.size() == 1) return run_tile(tiles_[wave], source, targets, 0, stream);
  pool.run([&](int thread) {
    const std::size_t t = wave * pool.size() + thread;
    if (t < tiles_.size()) run_tile(tiles_[t], source, targets, thread, stream);
  });
}

void Transform::run_tile(const Tile& tile, const std::byte* source,
                         std::span<std::byte* const> targets, int thread, Stream stream) const {
  const std::byte* from = source + tile.from_offset;
  std::byte* to = tile.copies.empty() ? targets[only_target_] + tile.to_offset : nullptr;
  const TileShape& shape = *tile.shape;
  (shape.direct.accepts(from, to) ? shape.direct : shape.buffered).run(from, to, thread, stream);
  for (const auto& [target, copy] : tile.copies) {
    copy.run(cache_->tiles[0].data(thread), targets[target], nullptr);
  }
}

}  // namespace gridloom::kernels
