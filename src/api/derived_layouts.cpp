// What a Layout makes of itself: layouts that line up with it, parts of its box, and its rows.
#include <gridloom/layout.hpp>

#include <algorithm>

#include "api/access.hpp"
#include "api/arguments.hpp"
#include "geometry/boxes.hpp"
#include "group/program_communicator.hpp"
#include "support/integer.hpp"

namespace gridloom {
namespace {

geometry::Selection selection_of(const Indices& indices, int axis, std::int64_t extent) {
  const auto from_start = [&](std::int64_t index) { return index < 0 ? index + extent : index; };
  if (indices.is_single) {
    if (indices.lo < -extent || indices.lo >= extent) {
      refuse("index {} is outside axis {}, which has {} cells", indices.lo, axis, extent);
    }
    return {.first = from_start(indices.lo), .drops_axis = true};
  }
  if (indices.step < 1)
    refuse("the step of axis {} is {}, but must be positive", axis, indices.step);
  const std::int64_t lo = std::max<std::int64_t>(from_start(indices.lo), 0);
  const std::int64_t hi = std::min(from_start(indices.hi), extent);
  if (lo >= hi) refuse("the range of axis {} holds none of its {} cells", axis, extent);
  const std::int64_t step = std::min(indices.step, extent);
  return {lo, divide_up(hi - lo, step), step};
}

/// The same for all ranks whose places in the process grid differ only along `axes`.
int row_of(const geometry::Grid& grid, int rank, const AxisList<int>& axes) {
  Extents parts;
  for (int a = 0; a < grid.extents().size(); ++a) parts.push_back(std::ssize(grid.cuts(a)) - 1);
  Extents place = grid.cut(parts, {}).box(rank).lo;
  for (const int axis : axes) place[axis] = 0;
  return static_cast<int>(
      geometry::dense_view(parts, geometry::natural_order(parts.size())).at(place).offset);
}

}  // namespace

Layout Layout::resized(const Extents& extents, const LayoutOptions& options) const {
  const geometry::Placement& placement = detail::Access::placement(*this);
  return on_behalf_of("Layout::resized", placement.rank(), [&] {
    geometry::check_extents(extents);
    AxisList<geometry::Selection> selections;
    for (const std::int64_t count :
         geometry::per_axis<std::int64_t>("extents", extents, axes(), 0)) {
      selections.push_back({.count = count});
    }
    return detail::Access::layout(placement.section(selections, options));
  });
}

Layout Layout::section(const AxisList<Indices>& indices, const LayoutOptions& options) const {
  const geometry::Placement& placement = detail::Access::placement(*this);
  return on_behalf_of("Layout::section", placement.rank(), [&] {
    if (indices.size() > axes()) {
      refuse("there are indices for {} axes, but the layout has {}", indices.size(), axes());
    }
    AxisList<geometry::Selection> selections;
    for (int a = 0; a < axes(); ++a) {
      selections.push_back(
          selection_of(a < indices.size() ? indices[a] : Indices(), a, extents()[a]));
    }
    if (std::ranges::all_of(selections, &geometry::Selection::drops_axis)) {
      refuse("the indices drop every axis; keep one with a range of one cell");
    }
    return detail::Access::layout(placement.section(selections, options));
  });
}

const AxisList<int>& Layout::root_axes() const {
  return detail::Access::placement(*this).root_axes();
}

int Layout::root_axis_count() const {
  return detail::Access::placement(*this).root().extents().size();
}

bool Layout::shares_decomposition(const Layout& other) const {
  return detail::Access::placement(*this).shares_decomposition(detail::Access::placement(other));
}

Layout::Split Layout::split(const Extents& width) const {
  return on_behalf_of("Layout::split", detail::Access::placement(*this).rank(), [&] {
    const Extents reach =
        width.empty() ? halo() : geometry::per_axis<std::int64_t>("width", width, axes(), 0);
    if (std::ranges::min(reach) < 0) refuse("width = {} must not be negative", to_string(reach));

    // The slow axes take the edges and corners, which keeps the rim's rows long.
    Split parts{box_, {}};
    for (int i = axes() - 1; i >= 0; --i) {
      const int a = order()[i];
      Box low = parts.inner;
      Box high = parts.inner;
      low.hi[a] = parts.inner.lo[a] += std::min(reach[a], parts.inner.extent(a));
      high.lo[a] = parts.inner.hi[a] -= std::min(reach[a], parts.inner.extent(a));
      if (!low.empty()) parts.rim.push_back(low);
      if (!high.empty()) parts.rim.push_back(high);
    }
    return parts;
  });
}

Box Layout::local(const Box& box, const Extents& shift) const {
  return on_behalf_of("Layout::local", detail::Access::placement(*this).rank(), [&] {
    if (box.lo.size() != axes() || box.hi.size() != axes()) {
      refuse("box from {} to {} must have {} axes", to_string(box.lo), to_string(box.hi), axes());
    }
    const Extents by = geometry::per_axis<std::int64_t>("shift", shift, axes(), 0);
    Box indices = geometry::whole(geometry::zeros(axes()));
    for (int a = 0; a < axes(); ++a) {
      const __int128_t offset = __int128_t{by[a]} + halo()[a] - box_.lo[a];
      const std::int64_t stored = box_.extent(a) > 0 ? box_.extent(a) + 2 * halo()[a] : 0;
      if (box.lo[a] < box.hi[a] && box.lo[a] + offset >= 0 && box.hi[a] + offset <= stored) {
        indices.lo[a] = static_cast<std::int64_t>(box.lo[a] + offset);
        indices.hi[a] = static_cast<std::int64_t>(box.hi[a] + offset);
      }
    }
    const bool has_cells = std::ranges::equal(box.lo, box.hi, std::less());
    if (has_cells && indices.empty()) {
      refuse("box = {} with shift = {} leaves this rank's array, which holds {} and halo {}",
             to_string(box), to_string(by), to_string(box_), to_string(halo()));
    }
    return indices;
  });
}

MPI_Comm Layout::comm(const Context& context, const AxisList<int>& axes) const {
  detail::Runtime& runtime = *detail::Access::runtime(context);
  const geometry::Placement& placement = detail::Access::placement(*this);
  const auto selected = runtime.select();
  int row = 0;
  runtime.construct("Layout::comm", [&](group::Shared& shared) {
    detail::check_layout(runtime, "layout", placement, 1, shared);
    geometry::check_distinct_axes("axes", axes, this->axes());
    const auto* grid = dynamic_cast<const geometry::Grid*>(&placement.root());
    if (grid == nullptr) {
      fail(ErrorKind::unsupported, "the layout has no process grid: it takes pencils or slabs");
    }
    AxisList<int> along;
    for (const int axis : axes) along.push_back(root_axes()[axis]);
    std::stable_sort(along.begin(), along.end());
    shared.add("axes", to_string(along));
    row = row_of(*grid, placement.rank(), along);
  });
  return group::split_for_program(runtime.world(), row);
}

}  // namespace gridloom
