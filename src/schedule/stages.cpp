#include "schedule/stages.hpp"

#include <algorithm>
#include <utility>

#include "schedule/rows.hpp"

namespace gridloom::schedule {
namespace {

template <class Keep>
AxisList<int> filtered(const AxisList<int>& axes, const Keep& keep) {
  AxisList<int> kept;
  for (const int axis : axes) {
    if (keep(axis)) kept.push_back(axis);
  }
  return kept;
}

Stage forward_stage(const FftProblem& problem, const Stage::Side& entry,
                    const AxisList<int>& axes) {
  Stage::Side exit = entry;
  Extents extents = entry.decomposition->extents();
  for (const int axis : axes) {
    extents[axis] = problem.spectrum_extents[axis];
    exit.is_complex |= axis == problem.real_axis;
  }
  if (extents != entry.decomposition->extents()) {
    exit.decomposition = entry.decomposition->resized(extents);
  }
  return {entry, exit, axes};
}

class StageFinder {
 public:
  /// With `splits_first_plane`, the first stage does one axis even where two are whole.
  StageFinder(const FftProblem& problem, Memory memory, bool splits_first_plane)
      : problem_(problem),
        memory_(memory),
        order_(problem.field.options().order),
        whole_axis_(problem.whole_axis),
        splits_first_plane_(splits_first_plane),
        pending_(problem.axes) {
    // The real axis must come before the other Fourier axes, and one that stays whole is best last.
    const auto urgency = [&](int a) { return a == problem.real_axis ? 0 : ends_whole(a) ? 2 : 1; };
    std::stable_sort(pending_.begin(), pending_.end(),
                     [&](int a, int b) { return urgency(a) < urgency(b); });
  }

  [[nodiscard]] bool is_done() const { return pending_.empty(); }

  /// Stops in `decomposition`, and transforms all that can be transformed there.
  Stage visit(const SharedDecomposition& decomposition) {
    const Stage::Side entry{decomposition, is_complex()};
    const AxisList<int> axes = axes_ready_in(*decomposition);
    pending_ = filtered(pending_, [&](int axis) { return !contains(axes, axis); });
    return forward_stage(problem_, entry, axes);
  }

  /// Where to go from `here`: to `end` if the rest can be done there, or else to the next axis.
  [[nodiscard]] SharedDecomposition next(const SharedDecomposition& here,
                                         const SharedDecomposition& end) const {
    if (end) {
      SharedDecomposition there = end->resized(here->extents());
      if (axes_ready_in(*there).size() == pending_.size()) return there;
    }
    const auto split = filtered(pending_, [&](int axis) { return !here->is_whole(axis); });
    return gather(here, splits_first_plane_ && !split.empty() ? split[0] : pending_[0]);
  }

  [[nodiscard]] SharedDecomposition gather(const SharedDecomposition& here, int axis) const {
    if (here->is_whole(axis)) return here;
    // Splitting a slow axis leaves long rows to copy.
    AxisList<int> takers = order_;
    std::reverse(takers.begin(), takers.end());
    const auto is_free = [&](int a) { return !contains(pending_, a) && a != whole_axis_; };
    const auto free = filtered(takers, [&](int a) { return is_free(a) && here->is_whole(a); });
    return here->gathered(axis, free.empty() ? takers : free,
                          problem_.spectrum ? &problem_.spectrum->decomposition() : nullptr);
  }

 private:
  /// What a given spectrum keeps whole depends on the process grid, and reproducible bits must not.
  [[nodiscard]] bool ends_whole(int axis) const {
    if (!problem_.spectrum || problem_.reproducible) return axis == whole_axis_;
    return problem_.spectrum->decomposition().is_whole(axis);
  }

  [[nodiscard]] bool is_complex() const {
    return problem_.types.is_field_complex ||
           (problem_.real_axis && !contains(pending_, *problem_.real_axis));
  }

  /// A plane's second axis runs across its rows, of which a GPU's tile could hold too little.
  /// Strips spare it that, between the field's rows and a workspace.
  [[nodiscard]] bool fits_plane(int first, int second, bool is_first_stage) const {
    if (memory_ == Memory::host || !is_too_long_to_cross(problem_, second)) return true;
    return is_first_stage && first == order_[0] && pending_.size() > 2 && problem_.may_fuse &&
           gains_from_strips(problem_, first, second);
  }

  /// A tile holds whole lines of all of a stage's axes, so it must be left an axis to cut.
  [[nodiscard]] AxisList<int> axes_ready_in(const geometry::Decomposition& decomposition) const {
    const bool is_first = pending_.size() == problem_.axes.size();
    const int most = order_.size() > 2 && !(is_first && splits_first_plane_) ? 2 : 1;
    AxisList<int> ready;
    for (const int axis : pending_) {
      const bool must_wait = problem_.is_fourier(axis) && axis != problem_.real_axis &&
                             !is_complex() && !contains(ready, *problem_.real_axis);
      const bool is_too_long = !ready.empty() && !fits_plane(ready[0], axis, is_first);
      if (ready.size() < most && decomposition.is_whole(axis) && !must_wait && !is_too_long) {
        ready.push_back(axis);
      } else if (problem_.reproducible) {
        break;  // Rounding depends on the order of the axes.
      }
    }
    return ready;
  }

  const FftProblem& problem_;
  Memory memory_;
  Order order_;
  std::optional<int> whole_axis_;
  bool splits_first_plane_;
  AxisList<int> pending_;
};

/// The decomposition that the caller wants the spectrum in, or null.
SharedDecomposition wanted_end(const FftProblem& problem) {
  if (problem.spectrum) return problem.spectrum->shared_decomposition();
  if (problem.transposed) return nullptr;
  return problem.field.decomposition().resized(problem.spectrum_extents);
}

std::vector<Stage> stages_of(const FftProblem& problem, Memory memory, bool splits_first_plane) {
  const geometry::Placement& field = problem.field;
  const std::optional<int> whole_axis = problem.whole_axis;
  const SharedDecomposition end = wanted_end(problem);
  StageFinder finder(problem, memory, splits_first_plane);
  std::vector<Stage> stages{finder.visit(field.shared_decomposition())};
  const auto here = [&] { return stages.back().exit.decomposition; };
  while (!finder.is_done()) stages.push_back(finder.visit(finder.next(here(), end)));

  const SharedDecomposition last = whole_axis ? finder.gather(here(), *whole_axis) : end;
  if (last && last->describe() != here()->describe()) stages.push_back(finder.visit(last));
  return stages;
}

/// The most that a stage holds between its two axes.
std::int64_t plane_bytes(const FftProblem& problem, const std::vector<Stage>& stages) {
  std::int64_t most = 0;
  for (const Stage& stage : stages) {
    if (stage.axes.size() < 2) continue;
    most =
        std::max(most, problem.spectrum_extents[stage.axes[0]] * problem.extents()[stage.axes[1]] *
                           problem.element_bytes(stage.exit.is_complex));
  }
  return most;
}

/// The stage that multiplies a spectrum which arrives with nothing left to transform.
Stage multiplying_stage(const FftProblem& problem, Stage::Side side) {
  AxisList<int> order = problem.field.options().order;
  const auto whole = filtered(order, [&](int a) { return side.decomposition->is_whole(a); });
  const int axis =
      problem.convolution->tridiagonal_axis.value_or((whole.empty() ? order : whole)[0]);
  if (problem.convolution->tridiagonal_axis && !contains(whole, axis)) {
    // In pencils only axes that were whole become split, so a rank has the terms of its new modes.
    std::reverse(order.begin(), order.end());
    side.decomposition = side.decomposition->gathered(axis, order, nullptr);
  }
  return {side, side, {axis}, forward, Arithmetic::multiplies};
}

/// Whether a solve shares its tiles with the stage after it, and so needs no pass of its own. On a
/// GPU that is slower, since the transform's blocks would then be as few as the solve's.
bool can_join(const FftProblem& problem, const Stage& solve, const Stage& next, Memory memory) {
  if (memory == Memory::device || !problem.convolution->tridiagonal_axis) return false;
  if (next.axes.size() != 1 || next.entry.decomposition != solve.exit.decomposition) return false;
  const std::int64_t bytes = problem.extents()[solve.axes[0]] * problem.extents()[next.axes[0]] *
                             problem.element_bytes(solve.exit.is_complex);
  return problem.extents().size() > 2 && bytes <= problem.spare_bytes();
}

/// Whether each rank's box is whole along all other axes than `axis`.
bool splits_only(const geometry::Decomposition& decomposition, int axis) {
  for (int rank = 0; rank < decomposition.ranks(); ++rank) {
    Extents extents = decomposition.box(rank).extents();
    extents[axis] = decomposition.extents()[axis];
    if (extents != decomposition.extents()) return false;
  }
  return !decomposition.is_whole(axis);
}

/// Those of the FFT. But where its spectrum splits only the axis of a solve, which the field has
/// whole, that stays whole. All ranks have the terms of all modes along the other axes then.
std::vector<Stage> stages_to_product(FftProblem problem, Memory memory) {
  const std::optional<int> axis = problem.convolution->tridiagonal_axis;
  const bool is_order_fixed = problem.reproducible && problem.whole_axis;
  if (axis && !is_order_fixed && problem.field.decomposition().is_whole(*axis) &&
      splits_only(problem.convolution->spectrum.decomposition(), *axis)) {
    problem.spectrum.reset();
    problem.transposed = true;
    problem.whole_axis = axis;
  }
  return find_stages(problem, memory);
}

}  // namespace

// On the host, a plane that is much of a rank's share would be a second copy of it, and too large
// for the cache. Its second axis is then left to the next stage, if that needs no more workspace.
std::vector<Stage> find_stages(const FftProblem& problem, Memory memory) {
  std::vector<Stage> stages = stages_of(problem, memory, false);
  const std::int64_t room = problem.spare_bytes();
  if (memory == Memory::device || plane_bytes(problem, stages) <= room) return stages;
  const std::vector<Stage> split = stages_of(problem, memory, true);
  const bool is_as_short = split.size() <= std::max<std::size_t>(stages.size(), 2);
  return is_as_short && plane_bytes(problem, split) <= room ? split : stages;
}

std::vector<Stage> reversed(std::vector<Stage> stages) {
  std::ranges::reverse(stages);
  for (Stage& stage : stages) {
    std::swap(stage.entry, stage.exit);
    std::reverse(stage.axes.begin(), stage.axes.end());
    stage.direction = backward;
  }
  return stages;
}

std::vector<Stage> convolution_stages(const FftProblem& problem, Memory memory) {
  std::vector<Stage> there = stages_to_product(problem, memory);
  const Stage last = there.back();
  Stage middle;
  if (last.axes.empty() || problem.convolution->tridiagonal_axis) {
    if (last.axes.empty()) there.pop_back();
    middle = multiplying_stage(problem, last.exit);
  } else {
    there.pop_back();
    if (last.axes.size() == 2) there.push_back(forward_stage(problem, last.entry, {last.axes[0]}));
    const Stage::Side& side = last.axes.size() == 2 ? there.back().exit : last.entry;
    middle = {side, side, {last.axes[last.axes.size() - 1]}, forward, Arithmetic::convolves};
  }
  std::vector<Stage> back = reversed(there);
  if (!back.empty() && can_join(problem, middle, back.front(), memory)) {
    middle.axes.push_back(back.front().axes[0]);
    middle.exit = back.front().exit;
    back.erase(back.begin());
  }
  there.push_back(middle);
  there.insert(there.end(), back.begin(), back.end());
  return there;
}

}  // namespace gridloom::schedule
