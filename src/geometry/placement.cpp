#include "geometry/placement.hpp"

#include <utility>

#include "geometry/boxes.hpp"

namespace gridloom::geometry {
namespace {

constexpr std::int64_t most_elements = std::int64_t{1} << 60;

Extents widths(const char* name, const Extents& given, int axes) {
  const Extents all = per_axis<std::int64_t>(name, given, axes, 0);
  for (const std::int64_t width : all) {
    if (width < 0 || width > most_elements) {
      refuse("{} = {} must be between 0 and 2^60", name, to_string(all));
    }
  }
  return all;
}

LayoutOptions completed(const LayoutOptions& given, int axes) {
  const Order order =
      given.order.empty() ? natural_order(axes) : per_axis("order", given.order, axes, 0);
  check_distinct_axes("order", order, axes);
  return {order, widths("halo", given.halo, axes), widths("padding", given.padding, axes)};
}

template <class T>
AxisList<T> on_remaining_axes(const AxisList<T>& values, const AxisList<Selection>& selections) {
  AxisList<T> remaining;
  for (int a = 0; a < values.size(); ++a) {
    if (!selections[a].drops_axis) remaining.push_back(values[a]);
  }
  return remaining;
}

Order order_of_remaining_axes(const Order& order, const AxisList<Selection>& selections) {
  const AxisList<int> axes = on_remaining_axes(natural_order(order.size()), selections);
  Order remaining;
  for (const int axis : order) {
    const int* const found = std::ranges::find(axes, axis);
    if (found != axes.end()) remaining.push_back(static_cast<int>(found - axes.begin()));
  }
  return remaining;
}

}  // namespace

void check_distinct_axes(const char* name, const AxisList<int>& list, int axes) {
  for (const int axis : list) {
    if (axis < 0 || axis >= axes || std::count(list.begin(), list.end(), axis) > 1) {
      refuse("{} = {} must name distinct axes from 0 to {}", name, to_string(list), axes - 1);
    }
  }
}

Order natural_order(int axes) {
  Order order;
  for (int a = 0; a < axes; ++a) order.push_back(a);
  return order;
}

Placement::Placement(std::shared_ptr<const Decomposition> decomposition, int rank,
                     const LayoutOptions& options)
    : decomposition_(std::move(decomposition)),
      rank_(rank),
      options_(completed(options, decomposition_->extents().size())),
      box_(decomposition_->box(rank)),
      root_(decomposition_),
      root_axes_(natural_order(box_.axes())) {
  Extents stored;
  std::int64_t elements = 1;
  for (int a = 0; a < box_.axes(); ++a) {
    stored.push_back(
        std::max<std::int64_t>(1, box_.extent(a) + 2 * options_.halo[a] + options_.padding[a]));
    if (__builtin_mul_overflow(elements, stored[a], &elements) || elements > most_elements) {
      refuse("halo = {} and padding = {} make more than 2^60 elements", to_string(options_.halo),
             to_string(options_.padding));
    }
  }
  owned_ = dense_view(stored, options_.order);
  if (box_.empty()) return;
  owned_ = owned_.at(options_.halo);
  size_ = elements;
}

View Placement::view(const Box& cells) const {
  return owned_.at(shifted(cells, negated(box_.lo)).lo);
}

Placement Placement::with(const LayoutOptions& options) const {
  Placement other(decomposition_, rank_, options);
  other.root_ = root_;
  other.root_axes_ = root_axes_;
  return other;
}

Placement Placement::section(const AxisList<Selection>& selections, LayoutOptions options) const {
  if (options.order.empty()) options.order = order_of_remaining_axes(options_.order, selections);
  if (options.halo.empty()) options.halo = on_remaining_axes(options_.halo, selections);
  if (options.padding.empty()) options.padding = on_remaining_axes(options_.padding, selections);
  Placement part(section_of(*decomposition_, selections), rank_, options);
  part.root_ = root_;
  part.root_axes_ = on_remaining_axes(root_axes_, selections);
  return part;
}

bool Placement::shares_decomposition(const Placement& other) const {
  if (root_ == other.root_) return true;
  if (root_->extents() != other.root_->extents() || root_->ranks() != other.root_->ranks()) {
    return false;
  }
  for (int rank = 0; rank < root_->ranks(); ++rank) {
    const Box mine = root_->box(rank);
    const Box theirs = other.root_->box(rank);
    if (mine != theirs && !(mine.empty() && theirs.empty())) return false;
  }
  return true;
}

std::string Placement::describe_shared() const {
  return fmt::format("{}, order {}, halo {}", decomposition_->describe(), to_string(options_.order),
                     to_string(options_.halo));
}

}  // namespace gridloom::geometry
