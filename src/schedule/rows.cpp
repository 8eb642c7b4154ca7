#include "schedule/rows.hpp"

#include <algorithm>

#include "support/integer.hpp"

namespace gridloom::schedule {
namespace {

/// Lets long rows start on cache lines, which can be streamed whole, and keeps a column from
/// falling into a few of the cache's sets.
std::int64_t host_row_padding(std::int64_t cells, std::int64_t cell_bytes) {
  constexpr std::int64_t line = 64;
  if (cells * cell_bytes <= 8 * line) return 0;
  const std::int64_t lines = divide_up(cells * cell_bytes, line);
  return (lines % 8 == 0 ? lines + 1 : lines) * line / cell_bytes - cells;
}

/// What a GPU loses, in passes, if the rows between two stages run along an axis.
class GpuRowCosts {
 public:
  explicit GpuRowCosts(const Handover& handover) : at_(handover) {}

  double operator()(int axis) const { return of_writing(axis) + of_reading(axis); }

 private:
  /// Rows across a pass's lines should fill whole cache lines. Longer lines leave a tile only a
  /// half or a quarter of each.
  [[nodiscard]] double of_crossing(int lines, std::int64_t row) const {
    const double idle =
        1 - static_cast<double>(row) / static_cast<double>(round_up(row, line_cells_));
    if (is_too_long_to_cross(at_.problem, lines)) return idle + 2;
    const std::int64_t length = at_.problem.all_modes(lines);
    return idle + (length > 3000 ? 0.2 : length > 880 ? 0.1 : 0);
  }

  /// The rows on a stage's two sides should not cross each other as well as its lines.
  static double of_turning(const Stage& stage, int axis, std::optional<int> other_side) {
    const bool is_free = stage.axes.size() == 1 && stage.axes[0] == other_side;
    return axis == other_side || contains(stage.axes, axis) || is_free ? 0 : 0.4;
  }

  [[nodiscard]] double of_writing(int axis) const {
    const AxisList<int> axes = at_.from.axes;
    const double turning = of_turning(at_.from, axis, at_.read_axis);
    if (axes.empty() || axis == axes[axes.size() - 1]) return turning;
    const std::int64_t piece = sent_.extent(axis);
    const bool starts_anywhere = piece < received_.extent(axis) && piece % line_cells_ != 0;
    return turning + of_crossing(axes[axes.size() - 1], piece) + (starts_anywhere ? 0.3 : 0);
  }

  [[nodiscard]] double of_reading(int axis) const {
    const AxisList<int> axes = at_.to.axes;
    const geometry::Placement& out = at_.schedule.out.placement;
    double cost = 0;
    for (const int lines : axes) {
      if (lines != axis) cost += of_crossing(lines, received_.extent(axis));
    }
    if (at_.to.exit.decomposition->describe() == out.decomposition().describe()) {
      cost += of_turning(at_.to, axis, out.options().order[0]);
    } else if (axes.size() > 1) {
      cost += of_turning(at_.to, axis, std::nullopt);
    }
    return cost;
  }

  const Handover& at_;
  std::int64_t line_cells_ = gpu_line_bytes / at_.problem.element_bytes(at_.to.entry.is_complex);
  Box sent_ = at_.from.exit.decomposition->largest_box();
  Box received_ = at_.to.entry.decomposition->largest_box();
};

}  // namespace

std::optional<int> host_row_axis(const FftProblem& problem, const Stage& stage,
                                 const Box& largest) {
  const int axis = problem.field.options().order[0];
  const auto is_long = [&](int a) { return largest.extent(a) > 640; };
  if (largest.extent(axis) < 16 || std::ranges::any_of(stage.axes, is_long)) return std::nullopt;
  return axis;
}

// What a tile writes lies together. A tile that is a plane has rows along no other axis.
Order host_order(const Handover& handover) {
  const auto& [problem, schedule, read_axis, from, to] = handover;
  // Around a solve that shares its tiles, rows lie in those and run across the lines that use them.
  const auto is_joined = [](const Stage& stage) {
    return stage.kind == Arithmetic::multiplies && stage.axes.size() == 2;
  };
  if (is_joined(to)) return problem.order_for(to.axes, to.axes[1]);
  if (is_joined(from)) return problem.order_for(from.axes, from.axes[0]);
  const Box largest = to.entry.decomposition->largest_box();
  const int axis = host_row_axis(problem, to, largest)
                       .value_or(problem.order_for((from.axes.size() == 2 ? from : to).axes)[0]);
  return problem.order_for(from.axes, axis);
}

Order gpu_order(const Handover& handover) {
  const Order candidates = handover.problem.order_for(handover.to.axes);
  const int axis = std::ranges::min(candidates, {}, GpuRowCosts(handover));
  return handover.problem.order_for(handover.to.axes, axis);
}

geometry::Placement in_workspace(const SharedDecomposition& decomposition, int rank,
                                 const Order& order, std::int64_t cell_bytes, Memory memory) {
  Extents padding = Extents::filled(order.size(), 0);
  padding[order[0]] = (memory == Memory::device ? gpu_row_padding : host_row_padding)(
      decomposition->box(rank).extent(order[0]), cell_bytes);
  return {decomposition, rank, {.order = order, .padding = padding}};
}

std::int64_t gpu_row_padding(std::int64_t cells, std::int64_t cell_bytes) {
  if (cells * cell_bytes <= 4 * gpu_line_bytes) return 0;
  return round_up(cells, gpu_line_bytes / cell_bytes) - cells;
}

bool is_too_long_to_cross(const FftProblem& problem, int axis) {
  return problem.all_modes(axis) > 6000;
}

}  // namespace gridloom::schedule
