#include "geometry/decomposition.hpp"

#include <fmt/ranges.h>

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
namespace {

std::uint64_t mixed(std::uint64_t digest, std::int64_t bound) {
  return (digest + static_cast<std::uint64_t>(bound) + 1) * 0x9e3779b97f4a7c15U;
}

/// Where `bound` lies once its axis has `to` cells in place of `from`.
std::int64_t scaled(std::int64_t bound, std::int64_t from, std::int64_t to) {
  return static_cast<std::int64_t>(__int128_t{bound} * to / from);
}

}  // namespace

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

std::shared_ptr<const Decomposition> Decomposition::gathered(int axis,
                                                             const AxisList<int>& /*takers*/,
                                                             const Decomposition* /*goal*/) const {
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

Grid Grid::cut(const Extents& extents, const Cuts& cuts) const {
  if (!cuts.empty() && std::ssize(cuts) != extents.size()) {
    refuse("cuts has {} lists, but must have {}, one for each axis", cuts.size(), extents.size());
  }
  Grid grid(extents, parts_, false);
  grid.rank_strides_ = rank_strides_;
  for (int a = 0; a < std::ssize(cuts); ++a) {
    if (!cuts[a].empty()) grid.cut_axis(a, cuts[a]);
  }
  return grid;
}

void Grid::cut_axis(int axis, const std::vector<std::int64_t>& points) {
  if (std::ssize(points) != parts_[axis] + std::int64_t{1}) {
    refuse("cuts[{}] has {} points, but must have one more than that axis's {} parts", axis,
           points.size(), parts_[axis]);
  }
  if (points.front() != 0 || points.back() != extents()[axis] || !std::ranges::is_sorted(points)) {
    refuse("cuts[{}] = {{{}}} must rise from 0 to the extent, {}", axis, fmt::join(points, ", "),
           extents()[axis]);
  }
  cuts_[axis].clear();
  if (points != cuts(axis)) cuts_[axis] = points;
}

std::vector<std::int64_t> Grid::cuts(int axis) const {
  std::vector<std::int64_t> points(parts_[axis] + std::size_t{1});
  for (int part = 0; part <= parts_[axis]; ++part) points[part] = start_of(axis, part);
  return points;
}

bool Grid::is_even() const {
  return std::ranges::all_of(cuts_, [](const auto& points) { return points.empty(); });
}

std::int64_t Grid::widest_part(int axis) const {
  int widest = 0;
  for (int part = 1; part + 1 < std::ssize(cuts_[axis]); ++part) {
    if (width_of(axis, part) > width_of(axis, widest)) widest = part;
  }
  return widest;
}

std::int64_t Grid::start_of(int axis, std::int64_t part) const {
  if (!cuts_[axis].empty()) return cuts_[axis][part];
  const std::int64_t extent = extents()[axis];
  return part * (extent / parts_[axis]) + std::min(part, extent % parts_[axis]);
}

std::int64_t Grid::part_of(int axis, std::int64_t cell) const {
  if (const auto& points = cuts_[axis]; !points.empty()) {
    return std::ranges::upper_bound(points, cell) - points.begin() - 1;
  }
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

Box Grid::largest_box() const {
  std::int64_t rank = 0;
  for (int a = 0; a < parts_.size(); ++a) rank += widest_part(a) * rank_strides_[a];
  return box(static_cast<int>(rank));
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
    for (int a = 0; a < part.size(); ++a) {
      if (width_of(a, part[a]) == 0) return;
    }
    found.push_back(static_cast<int>(
        std::inner_product(part.begin(), part.end(), rank_strides_.begin(), std::int64_t{0})));
  });
  return found;
}

std::string Grid::describe() const {
  std::string text = fmt::format("extents {} in {} parts with rank strides {}",
                                 to_string(extents()), to_string(parts_), to_string(rank_strides_));
  for (int a = 0; a < parts_.size(); ++a) {
    if (cuts_[a].empty()) continue;
    text += fmt::format(", cuts of axis {} with digest {:x}", a,
                        std::accumulate(cuts_[a].begin(), cuts_[a].end(), std::uint64_t{0}, mixed));
  }
  return text;
}

bool Grid::is_whole(int axis) const { return width_of(axis, widest_part(axis)) == extents()[axis]; }

std::shared_ptr<const Decomposition> Grid::resized(const Extents& extents) const {
  Cuts cuts(cuts_.begin(), cuts_.begin() + extents.size());
  for (int a = 0; a < extents.size(); ++a) {
    for (std::int64_t& point : cuts[a]) point = scaled(point, this->extents()[a], extents[a]);
  }
  return std::make_shared<Grid>(cut(extents, cuts));
}

std::shared_ptr<const Decomposition> Grid::gathered(int axis, const AxisList<int>& takers,
                                                    const Decomposition* goal) const {
  const auto largest_share = [&](int a) {
    return static_cast<double>(divide_up(extents()[a], parts_[axis])) / extents()[a];
  };
  int taker = -1;
  for (const int a : takers) {
    if (a == axis || parts_[a] != 1) continue;
    if (taker < 0 || 1.1 * largest_share(a) < largest_share(taker)) taker = a;
  }
  if (taker < 0) return Decomposition::gathered(axis, takers, goal);
  auto grid = std::make_shared<Grid>(*this);
  std::swap(grid->parts_[axis], grid->parts_[taker]);
  std::swap(grid->rank_strides_[axis], grid->rank_strides_[taker]);
  grid->cuts_[axis].clear();
  const auto* later = dynamic_cast<const Grid*>(goal);
  if (later != nullptr && later->parts_[taker] == parts_[axis] &&
      later->extents()[taker] == extents()[taker]) {
    grid->cuts_[taker] = later->cuts_[taker];
  }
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
        *bound = scaled(*bound, this->extents()[a], extents[a]);
      }
    }
  }
  return std::make_shared<Bricks>(extents, std::move(boxes));
}

std::string Bricks::describe() const {
  std::uint64_t digest = 0;
  for (const Box& box : boxes_) {
    for (int a = 0; a < box.axes(); ++a) {
      digest = mixed(mixed(digest, box.lo[a]), box.hi[a]);
    }
  }
  return fmt::format("extents {} in {} boxes with digest {:x}", to_string(extents()), ranks(),
                     digest);
}

}  // namespace gridloom::geometry
