#include "fft/pass.hpp"

#include <algorithm>

#include "copy/host/cache_line.hpp"
#include "geometry/boxes.hpp"
#include "geometry/cut.hpp"
#include "group/progress.hpp"
#include "support/integer.hpp"

namespace gridloom::fft {
namespace {

/// The extents of a tile of about `most_bytes`, on `to`'s side. It is whole on the task's axes, and
/// grows first along the rows that it is read and written in.
Extents tile_extents(const Task& task, std::int64_t most_bytes) {
  const Extents& all = task.to.extents;
  Order order = geometry::order_of(task.from.view());
  std::stable_partition(order.begin() + 1, order.end(), [&](int a) { return a == task.row_axis; });
  Extents tile = Extents::filled(all.size(), 1);
  tile[order[0]] = tile[task.row_axis] = copy::line_bytes / task.to.element_bytes();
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

}  // namespace

Pass::Pass(Workshop& workshop, const Task& task)
    : pool_(workshop.site().pool), on_host_(!workshop.site().on_device()) {
  const Box all = geometry::whole(task.to.extents);
  if (all.empty()) return;
  const Extents step = tile_extents(task, workshop.tile_bytes());
  const Order order = geometry::order_of(task.from.view());
  for (const Box& yield : geometry::tile(all.hi, step, order)) {
    const Extents extents = yield.extents();
    auto mould = std::find_if(moulds_.begin(), moulds_.end(),
                              [&](const Mould& known) { return known.extents == extents; });
    if (mould == moulds_.end()) {
      Task tile = task;
      tile.from.extents = tile.to.extents = extents;
      for (const int axis : task.axes) tile.from.extents[axis] = task.from.extents[axis];
      moulds_.push_back({extents, {workshop, tile, true}, {workshop, tile, false}});
      mould = moulds_.end() - 1;
    }
    tiles_.push_back({yield, task.from.offset_of(yield.lo), task.to.offset_of(yield.lo), &*mould});
  }
}

std::vector<Box> Pass::yields() const {
  std::vector<Box> boxes;
  boxes.reserve(tiles_.size());
  for (const Tile& tile : tiles_) boxes.push_back(tile.yield);
  return boxes;
}

void Pass::run(const std::byte* from, std::byte* to, Stream stream) const {
  for (std::size_t first = 0; first < tiles_.size(); first += pool_.size()) {
    run_wave(first, from, to, stream);
    if (on_host_) group::advance_all();  // This is what overlaps transfers with transforms.
  }
}

void Pass::run_wave(std::size_t first, const std::byte* from, std::byte* to, Stream stream) const {
  if (pool_.size() == 1) return run_tile(tiles_[first], from, to, 0, stream);
  pool_.run([&](int lane) {
    if (first + lane < tiles_.size()) run_tile(tiles_[first + lane], from, to, lane, stream);
  });
}

void Pass::run_tile(const Tile& tile, const std::byte* from, std::byte* to, int lane,
                    Stream stream) const {
  from += tile.from_offset;
  to += tile.to_offset;
  const Mould& mould = *tile.mould;
  (mould.direct.accepts(from, to) ? mould.direct : mould.buffered).run(from, to, lane, stream);
}

}  // namespace gridloom::fft
