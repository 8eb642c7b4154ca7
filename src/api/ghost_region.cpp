#include "api/ghost_region.hpp"

#include <algorithm>
#include <array>

#include "geometry/boxes.hpp"
#include "support/integer.hpp"

namespace gridloom::detail {
namespace {

const char* wall_name(Wall rule) {
  constexpr std::array names{"none",          "zero",    "symmetric",
                             "antisymmetric", "reflect", "antireflect"};
  const auto index = static_cast<std::size_t>(rule);
  if (index < names.size()) return names[index];
  refuse("walls has the unknown rule {}", static_cast<int>(rule));
}

std::string describe_walls(const Walls& walls) {
  std::string text;
  for (const auto& [low, high] : walls) {
    if (!text.empty()) text += ", ";
    text +=
        low == high ? wall_name(low) : fmt::format("{{{}, {}}}", wall_name(low), wall_name(high));
  }
  return "{" + text + "}";
}

bool goes_by_root(const HaloOptions& options, std::span<const geometry::Placement> layouts) {
  const geometry::Placement& first = layouts.front();
  const auto has_list_of = [&](int axes) {
    return options.periodic.size() == axes || options.sides.size() == axes ||
           options.walls.size() == axes || (options.width.size() == axes && axes > 1);
  };
  const auto has_other_axes = [&](const geometry::Placement& layout) {
    return layout.root_axes() != first.root_axes();
  };
  return std::ranges::any_of(layouts, has_other_axes) ||
         has_list_of(first.root().extents().size()) ||
         (layouts.size() > 1 && !has_list_of(first.box().axes()));
}

/// By the options' axes, or empty if no wall has a rule. A section may give just those of its own
/// `axes`.
Walls checked_walls(const Walls& given, const AxisList<int>& axes, bool may_be_own,
                    const AxisList<bool>& periodic) {
  const std::string text = describe_walls(given);
  if (given.empty()) return {};
  const bool is_own = may_be_own && given.size() == axes.size();
  if (!is_own && given.size() != periodic.size()) {
    refuse("walls = {} must have {} entries, one for each axis", text, periodic.size());
  }
  Walls walls = Walls::filled(periodic.size(), {});
  bool has_rule = false;
  for (int entry = 0; entry < given.size(); ++entry) {
    if (given[entry] == WallPair()) continue;
    const int a = is_own ? axes[entry] : entry;
    if (periodic[a]) refuse("walls = {} has a rule for axis {}, which is periodic", text, entry);
    walls[a] = given[entry];
    has_rule = true;
  }
  return has_rule ? walls : Walls();
}

std::vector<Walls> walls_of_layouts(const HaloOptions& options,
                                    const std::vector<AxisList<int>>& axes,
                                    const AxisList<bool>& periodic) {
  const std::vector<Walls>& each = options.walls_by_layout;
  if (!each.empty() && !options.walls.empty()) refuse("give walls or walls_by_layout, not both");
  if (!each.empty() && each.size() != axes.size()) {
    refuse("there are walls for {} layouts, but the plan has {}", each.size(), axes.size());
  }
  std::vector<Walls> all(axes.size());
  for (std::size_t index = 0; index < axes.size(); ++index) {
    all[index] = checked_walls(each.empty() ? options.walls : each[index], axes[index],
                               !each.empty(), periodic);
  }
  return all;
}

/// Along each axis, some layout has `stored` layers, and none has more.
Extents checked_width(const Extents& given, const Extents& stored) {
  if (given.empty()) return stored;
  const bool is_one = given.size() == 1;
  const Extents width = is_one ? Extents::filled(stored.size(), given[0])
                               : geometry::per_axis<std::int64_t>("width", given, stored.size(), 0);
  for (int a = 0; a < width.size(); ++a) {
    if (width[a] < 0 || width[a] > (is_one ? std::ranges::max(stored) : stored[a])) {
      refuse("width = {} must be from 0 to the layers that are stored, halo = {}",
             is_one ? std::to_string(given[0]) : to_string(given), to_string(stored));
    }
  }
  return width;
}

void check_signs(const Walls& walls, Element element) {
  for (const auto& [low, high] : walls) {
    for (const Wall rule : {low, high}) {
      if (rule != Wall::antisymmetric && rule != Wall::antireflect) continue;
      if (element.kind != Element::opaque) continue;
      refuse(
          "the wall rule {} changes signs, so its elements must be integers, or real or complex "
          "numbers of single or double precision",
          wall_name(rule));
    }
  }
}

}  // namespace

GhostOptions::GhostOptions(const HaloOptions& options, std::span<const geometry::Placement> layouts,
                           group::Shared& shared)
    : faces_only_(options.faces_only), span_ghosts_(options.span_ghosts) {
  const bool by_root = goes_by_root(options, layouts);
  const int count =
      by_root ? layouts.front().root().extents().size() : layouts.front().box().axes();
  Extents stored = geometry::zeros(count);
  for (const geometry::Placement& layout : layouts) {
    const AxisList<int>& axes =
        axes_.emplace_back(by_root ? layout.root_axes() : geometry::natural_order(count));
    for (int a = 0; a < axes.size(); ++a) raise_to(stored[axes[a]], layout.options().halo[a]);
    if (axes.size() < count) shared.add("a section's axes", to_string(axes));
  }
  periodic_ = geometry::per_axis("periodic", options.periodic, count, false);
  sides_ = geometry::per_axis("sides", options.sides, count, Side::both);
  width_ = checked_width(options.width, stored);
  walls_ = walls_of_layouts(options, axes_, periodic_);
  exchanged_ = options.axes.empty() ? geometry::natural_order(count) : options.axes;
  geometry::check_distinct_axes("axes", exchanged_, count);
  std::stable_sort(exchanged_.begin(), exchanged_.end());
  shared.add("periodic", to_string(periodic_));
  shared.add("axes", to_string(exchanged_));
  shared.add("sides", to_string(sides_));
  shared.add("faces_only", faces_only_);
  shared.add("span_ghosts", span_ghosts_);
  // These lines are also the keys of tuning files, and options at their defaults leave those alone.
  if (!options.width.empty()) shared.add("width", to_string(width_));
  if (std::ranges::all_of(walls_, &Walls::empty)) return;
  for (const Walls& walls : walls_) shared.add("walls", describe_walls(walls));
}

geometry::GhostRegion GhostOptions::region(std::size_t index, const geometry::Placement& placement,
                                           Element element) const {
  const AxisList<int>& axes = axes_[index];
  const Extents& halo = placement.options().halo;
  const Walls& walls = walls_[index];
  geometry::GhostRegion ghosts{{}, {}, {}, {}, faces_only_};
  double images = 1;
  for (int own = 0; own < axes.size(); ++own) {
    const int a = axes[own];
    const std::int64_t layers = std::min(width_[a], halo[own]);
    const bool is_exchanged = std::ranges::binary_search(exchanged_, a);
    ghosts.low.push_back(is_exchanged && sides_[a] != Side::high ? layers : 0);
    ghosts.high.push_back(is_exchanged && sides_[a] != Side::low ? layers : 0);
    ghosts.span.push_back(!is_exchanged && span_ghosts_ ? layers : 0);
    ghosts.periodic.push_back(periodic_[a]);
    if (!walls.empty()) ghosts.walls.push_back(walls[a]);
    const std::int64_t laps = layers / placement.decomposition().extents()[own];
    const bool repeats = periodic_[a] || (!walls.empty() && walls[a] != WallPair());
    if (is_exchanged && repeats) images *= static_cast<double>(2 * laps + 3);
  }
  if (images > 1e6) {
    refuse("halo = {} wraps around the array more than a million times", to_string(halo));
  }
  check_signs(ghosts.walls, element);
  return ghosts;
}

geometry::GhostRegion ghost_region(const geometry::Placement& placement, const HaloOptions& options,
                                   group::Shared& shared, Element element) {
  return GhostOptions(options, {&placement, 1}, shared).region(0, placement, element);
}

}  // namespace gridloom::detail
