#include "schedule/stages.hpp"

#include <algorithm>
#include <utility>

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

class StageFinder {
 public:
  StageFinder(const FftProblem& problem, const Order& order, std::optional<int> whole_axis)
      : problem_(problem), order_(order), whole_axis_(whole_axis), pending_(problem.axes) {
    // The real axis must come before the other Fourier axes, and one that stays whole is best last.
    const auto urgency = [&](int a) {
      return a == problem.real_axis ? 0 : a == whole_axis ? 2 : 1;
    };
    std::stable_sort(pending_.begin(), pending_.end(),
                     [&](int a, int b) { return urgency(a) < urgency(b); });
  }

  [[nodiscard]] bool is_done() const { return pending_.empty(); }

  /// Stops in `decomposition`, and transforms all that can be transformed there.
  Stage visit(const SharedDecomposition& decomposition) {
    Stage stage{.field_side = {decomposition, is_complex()}, .spectrum_side = {}, .axes = {}};
    stage.axes = axes_ready_in(*decomposition);
    pending_ = filtered(pending_, [&](int axis) { return !contains(stage.axes, axis); });
    const bool halves = is_complex() != stage.field_side.is_complex;
    stage.spectrum_side = {
        halves ? decomposition->resized(problem_.spectrum_extents) : decomposition, is_complex()};
    return stage;
  }

  /// Where to go from `here`: to `end` if the rest can be done there, or else to the next axis.
  [[nodiscard]] SharedDecomposition next(const SharedDecomposition& here,
                                         const SharedDecomposition& end) const {
    if (end && axes_ready_in(*end).size() == pending_.size()) return end->resized(here->extents());
    return gather(here, pending_[0]);
  }

  [[nodiscard]] SharedDecomposition gather(const SharedDecomposition& here, int axis) const {
    if (here->is_whole(axis)) return here;
    // Splitting a slow axis leaves long rows to copy.
    AxisList<int> takers = order_;
    std::reverse(takers.begin(), takers.end());
    const auto is_free = [&](int a) { return !contains(pending_, a) && a != whole_axis_; };
    const auto free = filtered(takers, [&](int a) { return is_free(a) && here->is_whole(a); });
    return here->gathered(axis, free.empty() ? takers : free);
  }

 private:
  [[nodiscard]] bool is_complex() const {
    return problem_.types.is_field_complex ||
           (problem_.real_axis && !contains(pending_, *problem_.real_axis));
  }

  /// A tile holds whole lines of all of a stage's axes, so it must be left an axis to cut.
  [[nodiscard]] AxisList<int> axes_ready_in(const geometry::Decomposition& decomposition) const {
    const int most = order_.size() > 2 ? 2 : 1;
    AxisList<int> ready;
    for (const int axis : pending_) {
      const bool must_wait = problem_.is_fourier(axis) && axis != problem_.real_axis &&
                             !is_complex() && !contains(ready, *problem_.real_axis);
      if (ready.size() < most && decomposition.is_whole(axis) && !must_wait) ready.push_back(axis);
    }
    return ready;
  }

  const FftProblem& problem_;
  Order order_;
  std::optional<int> whole_axis_;
  AxisList<int> pending_;
};

/// The decomposition that the caller wants the spectrum in, or null.
SharedDecomposition wanted_end(const FftProblem& problem) {
  if (problem.spectrum) return problem.spectrum->shared_decomposition();
  if (problem.transposed) return nullptr;
  return problem.field.decomposition().resized(problem.spectrum_extents);
}

}  // namespace

std::vector<Stage> find_stages(const FftProblem& problem) {
  const geometry::Placement& field = problem.field;
  const std::optional<int> whole_axis = problem.whole_axis;
  const SharedDecomposition end = wanted_end(problem);
  StageFinder finder(problem, field.options().order, whole_axis);
  std::vector<Stage> stages{finder.visit(field.shared_decomposition())};
  const auto here = [&] { return stages.back().spectrum_side.decomposition; };
  while (!finder.is_done()) stages.push_back(finder.visit(finder.next(here(), end)));

  const SharedDecomposition last = whole_axis ? finder.gather(here(), *whole_axis) : end;
  if (last && last->describe() != here()->describe()) stages.push_back(finder.visit(last));
  return stages;
}

}  // namespace gridloom::schedule
