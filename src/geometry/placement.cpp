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
      box_(decomposition_->box(rank)) {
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

std::string Placement::describe_shared() const {
  return fmt::format("{}, order {}, halo {}", decomposition_->describe(), to_string(options_.order),
                     to_string(options_.halo));
}

}  // namespace gridloom::geometry
