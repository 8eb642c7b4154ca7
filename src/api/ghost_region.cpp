#include "api/ghost_region.hpp"

#include <algorithm>
#include <array>

#include "geometry/boxes.hpp"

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

/// Empty if no wall has a rule.
Walls checked_walls(const Walls& walls, const AxisList<bool>& periodic) {
  const std::string text = describe_walls(walls);
  if (!walls.empty() && walls.size() != periodic.size()) {
    refuse("walls = {} must have {} entries, one for each axis", text, periodic.size());
  }
  bool has_rule = false;
  for (int a = 0; a < walls.size(); ++a) {
    if (walls[a] == WallPair()) continue;
    if (periodic[a]) refuse("walls = {} has a rule for axis {}, which is periodic", text, a);
    has_rule = true;
  }
  return has_rule ? walls : Walls();
}

std::vector<Walls> walls_of_layouts(const HaloOptions& options, const AxisList<bool>& periodic,
                                    std::size_t layouts) {
  std::vector<Walls> all = options.walls_by_layout;
  if (all.empty())
    all.assign(layouts, options.walls);
  else if (!options.walls.empty())
    refuse("give walls or walls_by_layout, but not both");
  if (all.size() != layouts) {
    refuse("there are walls for {} layouts, but the plan has {}", all.size(), layouts);
  }
  for (Walls& walls : all) walls = checked_walls(walls, periodic);
  return all;
}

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

GhostOptions::GhostOptions(const HaloOptions& options, const Extents& stored, std::size_t layouts,
                           group::Shared& shared)
    : periodic_(geometry::per_axis("periodic", options.periodic, stored.size(), false)),
      sides_(geometry::per_axis("sides", options.sides, stored.size(), Side::both)),
      exchanged_(options.axes.empty() ? geometry::natural_order(stored.size()) : options.axes),
      width_(checked_width(options.width, stored)),
      walls_(walls_of_layouts(options, periodic_, layouts)),
      faces_only_(options.faces_only),
      span_ghosts_(options.span_ghosts) {
  geometry::check_distinct_axes("axes", exchanged_, stored.size());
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
                                           const AxisList<int>& axes, Element element) const {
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
  const Extents& halo = placement.options().halo;
  return GhostOptions(options, halo, 1, shared)
      .region(0, placement, geometry::natural_order(halo.size()), element);
}

}  // namespace gridloom::detail
