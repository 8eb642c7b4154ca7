#include "geometry/decomposition.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

#include "geometry/boxes.hpp"
#include "geometry/process_grid.hpp"
#include "support/fail.hpp"
#include "support/integer.hpp"
#include "support/text.hpp"

namespace gridloom::geometry {

void check_extents(const Extents& extents) {
  // Leaves room to add halos and shifts to any coordinate.
  constexpr std::int64_t most_cells = std::int64_t{1} << 60;
  if (extents.empty()) refuse("extents = {{}} must have 1 to {} axes", max_axes);
  std::int64_t cells = 1;
  for (const std::int64_t extent : extents) {
    if (extent < 1) refuse("extents = {} must be positive", to_string(extents));
    if (__builtin_mul_overflow(cells, extent, &cells) || cells > most_cells) {
      refuse("extents = {} hold more than 2^60 cells", to_string(extents));
    }
  }
}

std::shared_ptr<const Decomposition> Decomposition::gathered(
    int axis, const AxisList<int>& /*takers*/) const {
  const AxisList<int> parts = pencil_parts(choose_process_grid(extents_, {ranks_}), axis);
  return std::make_shared<Grid>(extents_, parts, false);
}

Grid::Grid(const Extents& extents, const AxisList<int>& parts, bool first_fastest)
    : Decomposition(extents, std::accumulate(parts.begin(), parts.end(), 1, std::multiplies<>())),
      parts_(parts),
      rank_strides_(parts) {
  int stride = 1;
  for (int i = 0; i < parts.size(); ++i) {
    const int axis = first_fastest ? i : parts.size() - 1 - i;
    rank_strides_[axis] = parts[axis] > 1 ? stride : 1;
    stride *= parts[axis];
  }
}

std::int64_t Grid::start_of(int axis, std::int64_t part) const {
  const std::int64_t extent = extents()[axis];
  return part * (extent / parts_[axis]) + std::min(part, extent % parts_[axis]);
}

std::int64_t Grid::part_of(int axis, std::int64_t cell) const {
  const std::int64_t narrow = extents()[axis] / parts_[axis];
  const std::int64_t wide_parts = extents()[axis] % parts_[axis];
  return cell < wide_parts * (narrow + 1) ? cell / (narrow + 1) : (cell - wide_parts) / narrow;
}

Box Grid::box(int rank) const {
  Box box;
  for (int a = 0; a < parts_.size(); ++a) {
    const int part = rank / rank_strides_[a] % parts_[a];
    box.lo.push_back(start_of(a, part));
    box.hi.push_back(start_of(a, part + 1));
  }
  return box;
}

std::vector<int> Grid::owners(const Box& region) const {
  std::vector<int> found;
  if (region.empty()) return found;
  Box parts;
  for (int a = 0; a < region.axes(); ++a) {
    parts.lo.push_back(part_of(a, region.lo[a]));
    parts.hi.push_back(part_of(a, region.hi[a] - 1) + 1);
  }
  for_each_cell(parts, [&](const Extents& part) {
    found.push_back(static_cast<int>(
        std::inner_product(part.begin(), part.end(), rank_strides_.begin(), std::int64_t{0})));
  });
  return found;
}

std::string Grid::describe() const {
  return fmt::format("extents {} in {} parts with rank strides {}", to_string(extents()),
                     to_string(parts_), to_string(rank_strides_));
}

bool Grid::is_whole(int axis) const { return parts_[axis] == 1 || extents()[axis] == 1; }

std::shared_ptr<const Decomposition> Grid::resized(const Extents& extents) const {
  auto grid = std::make_shared<Grid>(extents, parts_, false);
  grid->rank_strides_ = rank_strides_;
  return grid;
}

std::shared_ptr<const Decomposition> Grid::gathered(int axis, const AxisList<int>& takers) const {
  const auto largest_share = [&](int a) {
    return static_cast<double>(divide_up(extents()[a], parts_[axis])) / extents()[a];
  };
  int taker = -1;
  for (const int a : takers) {
    if (a == axis || parts_[a] != 1) continue;
    if (taker < 0 || 1.1 * largest_share(a) < largest_share(taker)) taker = a;
  }
  if (taker < 0) return Decomposition::gathered(axis, takers);
  auto grid = std::make_shared<Grid>(*this);
  std::swap(grid->parts_[axis], grid->parts_[taker]);
  std::swap(grid->rank_strides_[axis], grid->rank_strides_[taker]);
  return grid;
}

Bricks::Bricks(const Extents& extents, std::vector<Box> boxes)
    : Decomposition(extents, static_cast<int>(boxes.size())), boxes_(std::move(boxes)) {}

void Bricks::check_box(const Extents& extents, const Box& box) {
  if (box.lo.size() != extents.size() || box.hi.size() != extents.size()) {
    refuse("box from {} to {} must have {} axes, like extents", to_string(box.lo),
           to_string(box.hi), extents.size());
  }
  for (int a = 0; a < extents.size(); ++a) {
    if (box.lo[a] < 0 || box.lo[a] > box.hi[a] || box.hi[a] > extents[a]) {
      refuse("box = {} must have 0 <= lo <= hi <= extents = {}", to_string(box),
             to_string(extents));
    }
  }
}

void Bricks::check_tiling(int rank) const {
  for (const int other : owners(boxes_[rank])) {
    if (other == rank) continue;
    refuse("box = {} overlaps the box of rank {}, {}", to_string(boxes_[rank]), other,
           to_string(boxes_[other]));
  }
  const std::int64_t cells = whole(extents()).volume();
  std::int64_t covered = 0;
  for (const Box& box : boxes_) covered = std::min(cells, covered + box.volume());
  if (covered < cells) {
    refuse("each rank's box taken together covers only {} of the {} cells of extents = {}", covered,
           cells, to_string(extents()));
  }
}

Box Bricks::largest_box() const { return std::ranges::max(boxes_, {}, &Box::volume); }

std::vector<int> Bricks::owners(const Box& region) const {
  std::vector<int> found;
  for (int rank = 0; rank < ranks(); ++rank) {
    if (!intersection(boxes_[rank], region).empty()) found.push_back(rank);
  }
  return found;
}

bool Bricks::is_whole(int axis) const {
  return std::all_of(boxes_.begin(), boxes_.end(), [&](const Box& box) {
    return box.empty() || box.extent(axis) == extents()[axis];
  });
}

std::shared_ptr<const Decomposition> Bricks::resized(const Extents& extents) const {
  std::vector<Box> boxes = boxes_;
  for (Box& box : boxes) {
    for (int a = 0; a < box.axes(); ++a) {
      for (std::int64_t* bound : {&box.lo[a], &box.hi[a]}) {
        *bound = static_cast<std::int64_t>(__int128_t{*bound} * extents[a] / this->extents()[a]);
      }
    }
  }
  return std::make_shared<Bricks>(extents, std::move(boxes));
}

std::string Bricks::describe() const {
  std::uint64_t digest = 0;
  for (const Box& box : boxes_) {
    for (int a = 0; a < box.axes(); ++a) {
      for (const std::int64_t bound : {box.lo[a], box.hi[a]}) {
        digest = (digest + static_cast<std::uint64_t>(bound) + 1) * 0x9e3779b97f4a7c15U;
      }
    }
  }
  return fmt::format("extents {} in {} boxes with digest {:x}", to_string(extents()), ranks(),
                     digest);
}

}  // namespace gridloom::geometry
