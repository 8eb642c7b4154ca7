#include <gridloom/layout.hpp>
#include <gridloom/pencils.hpp>

#include "api/access.hpp"
#include "api/runtime.hpp"
#include "geometry/process_grid.hpp"

namespace gridloom {
namespace {

using detail::Access;
using geometry::Placement;

void construct(const Context& context, const char* subject, const Extents& extents,
               const std::function<void(group::Shared&)>& check) {
  detail::Runtime& runtime = *Access::runtime(context);
  const auto selected = runtime.select();
  runtime.construct(subject, [&](group::Shared& shared) {
    geometry::check_extents(extents);
    shared.add("extents", to_string(extents));
    check(shared);
  });
}

void check_axis(int axis, const Extents& extents) {
  if (axis < 0 || axis >= extents.size()) {
    refuse("axis = {} must be from 0 to {}", axis, extents.size() - 1);
  }
}

std::shared_ptr<const Placement> place_bricks(const Context& context, const Extents& extents,
                                              const Box& box, const LayoutOptions& options) {
  construct(context, "Layout", extents,
            [&](group::Shared&) { geometry::Bricks::check_box(extents, box); });

  group::Group& world = Access::runtime(context)->world();
  const auto bricks = std::make_shared<geometry::Bricks>(extents, world.gather(box));
  std::shared_ptr<const Placement> placement;
  group::agree(world, "Layout", [&](group::Shared& shared) {
    bricks->check_tiling(world.rank());
    placement = std::make_shared<Placement>(bricks, world.rank(), options);
    shared.add("order", to_string(placement->options().order));
    shared.add("halo", to_string(placement->options().halo));
  });
  return placement;
}

}  // namespace

Layout::Layout(const Context& context, const Extents& extents, const Box& box,
               const LayoutOptions& options)
    : Layout(place_bricks(context, extents, box, options)) {}

Layout::Layout(std::shared_ptr<const Placement> placement)
    : placement_(std::move(placement)),
      box_(placement_->box()),
      strides_(placement_->view(box_).strides),
      origin_(placement_->view(box_).offset),
      size_(placement_->size()) {}

Layout Layout::with(const LayoutOptions& options) const {
  const Placement& placement = Access::placement(*this);
  return on_behalf_of("Layout::with", placement.rank(),
                      [&] { return Access::layout(placement.with(options)); });
}

const Extents& Layout::extents() const {
  return Access::placement(*this).decomposition().extents();
}
const Order& Layout::order() const { return Access::placement(*this).options().order; }
const Extents& Layout::halo() const { return Access::placement(*this).options().halo; }
const Extents& Layout::padding() const { return Access::placement(*this).options().padding; }

Box Layout::box(int rank) const {
  const geometry::Decomposition& decomposition = Access::placement(*this).decomposition();
  if (rank < 0 || rank >= decomposition.ranks()) {
    refuse("Layout::box on rank {}: rank = {} must be from 0 to {}", placement_->rank(), rank,
           decomposition.ranks() - 1);
  }
  return decomposition.box(rank);
}

std::string Layout::describe() const {
  const Placement& placement = Access::placement(*this);
  return fmt::format("rank {} owns {} of {}; order {}, halo {}, padding {}, {} elements",
                     placement.rank(), to_string(box_), to_string(extents()), to_string(order()),
                     to_string(halo()), to_string(padding()), size_);
}

Pencils::Pencils(const Context& context, const Extents& extents, const PencilOptions& options)
    : extents_(extents),
      ranks_(options.ranks),
      rank_order_(options.rank_order),
      rank_(context.rank()) {
  construct(context, "Pencils", extents, [&](group::Shared& shared) {
    if (ranks_.empty()) {
      ranks_ =
          geometry::choose_process_grid(extents, Access::runtime(context)->topology(rank_order_));
    }
    geometry::check_process_grid(ranks_, extents.size(), context.size());
    shared.add("ranks", to_string(ranks_));
    shared.add("rank_order", rank_order_ == RankOrder::column_major ? "column_major" : "row_major");
  });
}

Layout Pencils::along(int axis, const LayoutOptions& options) const {
  return on_behalf_of("Pencils::along", rank_, [&] {
    check_axis(axis, extents_);
    const auto grid = std::make_shared<geometry::Grid>(
        extents_, geometry::pencil_parts(ranks_, axis), rank_order_ == RankOrder::column_major);
    return Access::layout({grid, rank_, options});
  });
}

Layout Pencils::cut(int axis, const Cuts& cuts, const LayoutOptions& options) const {
  return on_behalf_of("Pencils::cut", rank_, [&] {
    check_axis(axis, extents_);
    const geometry::Grid even(extents_, geometry::pencil_parts(ranks_, axis),
                              rank_order_ == RankOrder::column_major);
    return Access::layout(
        {std::make_shared<geometry::Grid>(even.cut(extents_, cuts)), rank_, options});
  });
}

Slabs::Slabs(const Context& context, const Extents& extents)
    : extents_(extents), ranks_(context.size()), rank_(context.rank()) {
  construct(context, "Slabs", extents, [](group::Shared&) {});
}

Layout Slabs::across(int axis, const LayoutOptions& options) const {
  return on_behalf_of("Slabs::across", rank_, [&] {
    check_axis(axis, extents_);
    auto parts = AxisList<int>::filled(extents_.size(), 1);
    parts[axis] = ranks_;
    return Access::layout(
        {std::make_shared<geometry::Grid>(extents_, parts, false), rank_, options});
  });
}

}  // namespace gridloom
