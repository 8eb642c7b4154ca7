#include "schedule/rows.hpp"

#include <algorithm>

#include "support/gpu_cache.hpp"
#include "support/integer.hpp"

namespace gridloom::schedule {
namespace {

/// The longest lines of which a GPU's tile holds as many as a sector has complex cells.
constexpr std::int64_t most_in_sector_tile = 6000;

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
    if (axes.empty()) return turning;
    const int last = axes[axes.size() - 1];
    const bool may_have_strips = axes.size() == 2 && gains_from_strips(at_.problem, axes[0], last);
    if (axis == last) {
      // Owners whose pieces start within sectors cost more than strips gain.
      const std::int64_t piece = received_.extent(axis);
      const bool cuts_sectors =
          piece < sent_.extent(axis) && piece * cell_bytes_ % gpu_sector_bytes != 0;
      return turning + (may_have_strips && cuts_sectors ? 0.2 : 0);
    }
    const std::int64_t piece = sent_.extent(axis);
    const bool starts_anywhere = piece < received_.extent(axis) && piece % line_cells_ != 0;
    return turning + of_crossing(last, piece) + (starts_anywhere ? 0.3 : 0) +
           (may_have_strips ? 0.05 : 0);
  }

  [[nodiscard]] double of_reading(int axis) const {
    const AxisList<int> axes = at_.to.axes;
    const geometry::Placement& out = at_.schedule.out.placement;
    const bool has_strips =
        axes.size() == 2 && axis == axes[0] && gains_from_strips(at_.problem, axis, axes[1]);
    double cost = 0;
    for (const int lines : axes) {
      if (lines != axis && !has_strips) cost += of_crossing(lines, received_.extent(axis));
    }
    if (at_.to.exit.decomposition->describe() == out.decomposition().describe()) {
      cost += of_turning(at_.to, axis, out.options().order[0]);
    } else if (axes.size() > 1) {
      cost += of_turning(at_.to, axis, std::nullopt);
    }
    return cost;
  }

  const Handover& at_;
  std::int64_t cell_bytes_ = at_.problem.element_bytes(at_.to.entry.is_complex);
  std::int64_t line_cells_ = gpu_line_bytes / cell_bytes_;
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

std::optional<int> gpu_row_axis(const FftProblem& problem, const std::vector<Stage>& stages) {
  const Stage& last = stages.back();
  if (stages.size() == 1 || last.axes.size() != 1) return std::nullopt;
  const AxisList<int>& before = stages[stages.size() - 2].axes;
  if (before.empty() || problem.all_modes(last.axes[0]) > 32) return std::nullopt;
  const int axis = before[before.size() - 1];
  return last.exit.decomposition->largest_box().extent(axis) < 32 ? std::nullopt
                                                                  : std::optional(axis);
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
  return problem.all_modes(axis) > most_in_sector_tile;
}

// A tile of each pass then holds two lines or more, and the two meet in at least a sector.
bool gains_from_strips(const FftProblem& problem, int first, int second) {
  const bool is_single = problem.types.real_bytes == sizeof(float);
  const std::int64_t longest = std::max(problem.all_modes(first), problem.all_modes(second));
  return problem.is_fourier(first) && problem.is_fourier(second) &&
         problem.spectrum_extents[first] >= 16 &&
         problem.all_modes(second) >= (is_single ? 600 : 500) &&
         longest <= most_in_sector_tile * (is_single ? 2 : 1);
}

}  // namespace gridloom::schedule
