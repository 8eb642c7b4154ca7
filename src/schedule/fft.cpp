#include "schedule/fft.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "schedule/exchange.hpp"
#include "schedule/rows.hpp"
#include "schedule/slices.hpp"
#include "schedule/stages.hpp"

namespace gridloom::schedule {
namespace {

using geometry::Placement;

/// The nearest peer above `rank` if `side` is 1, or below it if that is -1, or else `rank` itself.
int nearest(const geometry::Overlaps& overlaps, int rank, int side) {
  int found = rank;
  for (const geometry::PeerOverlap& shared : overlaps) {
    const int distance = side * (shared.peer - rank);
    if (distance > 0 && (found == rank || distance < side * (found - rank))) found = shared.peer;
  }
  return found;
}

/// Makes the steps of one direction.
class StepMaker {
 public:
  StepMaker(const FftProblem& problem, const Machine& machine, const StepSet& staged,
            Schedule& schedule)
      : problem_(problem),
        machine_(machine),
        staged_(staged),
        schedule_(schedule),
        from_(schedule.in.placement) {}

  void add_steps(std::vector<Stage> stages) {
    if (needs_handshake(stages)) add_handshake(stages);
    // A last stage with nothing to transform is only where the exchange before it ends.
    const bool ends_in_exchange = stages.back().axes.empty();
    if (ends_in_exchange) stages.pop_back();

    for (std::size_t s = 0; s + 1 < stages.size(); ++s) {
      const Buffer part = free_part();
      const Placement to = arrival_at(stages[s + 1], stages[s]);
      reserve(part, to, stages[s]);
      add_exchange(stages[s], 1, to, part);
    }

    const Placement& to = schedule_.out.placement;
    const double factor = problem_.convolution
                              ? problem_.factor(forward) * problem_.factor(backward)
                              : problem_.factor(schedule_.direction);
    const Buffer part = schedule_.output_buffer = free_part();
    if (ends_in_exchange || stages.size() == 1) reserve(part, to, stages.back());
    if (ends_in_exchange) return add_exchange(stages.back(), factor, to, output);
    add_local(stages.back(), factor, to, output);
  }

 private:
  /// A part of the workspace that the next step does not read. Several multipliers all read the
  /// same one, which then serves nothing else.
  [[nodiscard]] Buffer free_part() const {
    const bool is_kept = problem_.convolution && problem_.convolution->has_several;
    for (const Buffer part : {workspace_0, workspace_1}) {
      if (part != source_ && !(is_kept && part == multiplied_)) return part;
    }
    return workspace_2;
  }

  /// How the data lies in the workspace when it reaches `stage`.
  [[nodiscard]] Placement arrival_at(const Stage& stage, const Stage& previous) const {
    const Handover handover{problem_, schedule_, from_.options().order[0], previous, stage};
    const Order order = (machine_.memory == Memory::device ? gpu_order : host_order)(handover);
    return in_workspace(stage.entry.decomposition, from_.rank(), order,
                        problem_.element_bytes(stage.entry.is_complex), machine_.memory);
  }

  void reserve(Buffer part, const Placement& placement, const Stage& stage) {
    const std::int64_t bytes = placement.size() * problem_.element_bytes(stage.exit.is_complex);
    schedule_.bytes[part] = std::max(schedule_.bytes[part], bytes);
  }

  [[nodiscard]] geometry::Overlaps overlaps_after(const std::vector<Stage>& stages, std::size_t s,
                                                  int rank) const {
    return geometry::transpose_overlaps(*stages[s].exit.decomposition,
                                        *stages[s + 1].entry.decomposition, rank);
  }

  /// With two exchanges the directions start with different peers, so ranks that disagree on the
  /// direction might never meet. With one they do, if all blocks go both ways, as between even
  /// grids with no empty rank. But in lockstep they would meet with messages of different sizes.
  [[nodiscard]] bool needs_handshake(const std::vector<Stage>& stages) const {
    const int ranks = from_.decomposition().ranks();
    if (ranks == 1 || stages.size() == 1 || problem_.convolution) return false;
    if (stages.size() > 2 || machine_.drive() == Drive::lockstep) return true;
    const auto is_even_grid = [](const Stage& stage) {
      const auto* grid = dynamic_cast<const geometry::Grid*>(stage.entry.decomposition.get());
      return grid != nullptr && grid->is_even();
    };
    const auto goes_both_ways = [](const geometry::PeerOverlap& shared) {
      return !shared.sends.empty() && !shared.receives.empty();
    };
    const geometry::Overlaps of_last = overlaps_after(stages, 0, ranks - 1);
    return !std::ranges::all_of(stages, is_even_grid) || of_last.empty() ||
           !std::ranges::all_of(of_last, goes_both_ways);
  }

  /// Ranks pair up if each is the other's nearest peer on that side in some exchange. That links a
  /// grid's rows and columns by few messages, and adds no peer to the plan.
  [[nodiscard]] std::set<int> neighbours(const std::vector<Stage>& stages) const {
    std::set<int> found;
    for (std::size_t s = 0; s + 1 < stages.size(); ++s) {
      for (const int side : {1, -1}) {
        const int rank = from_.rank();
        const int peer = nearest(overlaps_after(stages, s, rank), rank, side);
        if (peer != rank && nearest(overlaps_after(stages, s, peer), peer, -side) == rank) {
          found.insert(peer);
        }
      }
    }
    return found;
  }

  /// A network peer gets the first byte of a slice buffer, and its own lands after that.
  void add_handshake(const std::vector<Stage>& stages) {
    Step& step = schedule_.steps.emplace_back(Step{.kind = Step::handshake,
                                                   .source = slice_0,
                                                   .target = slice_0,
                                                   .from = from_,
                                                   .to = from_,
                                                   .element_bytes = 1});
    Slice& slice = step.slices.emplace_back();
    for (const int peer : neighbours(stages)) {
      if (machine_.maps(peer)) {
        slice.direct.push_back({peer, {}, {}});
        continue;
      }
      const geometry::View place{std::ssize(slice.network) + 1, {1}};
      const Transfer byte{{1}, {0, {1}}, place, place, {0}, {0}};
      slice.network.push_back({peer, {byte}, {byte}});
      schedule_.bytes[slice_0] = place.offset + 1;
    }
  }

  /// Adds a step with no slices yet. The next one reads what it has written.
  Step& add(Step::Kind kind, const Stage& stage, double factor, const Placement& to,
            Buffer target) {
    const Stage::Side& exit = stage.exit;
    const Arithmetic arithmetic{stage.axes, stage.direction, factor, stage.entry.is_complex,
                                stage.kind};
    if (arithmetic.has_product()) {
      schedule_.shared_steps = schedule_.steps.size();
      multiplied_ = source_;
    }
    return schedule_.steps.emplace_back(Step{
        kind, arithmetic, std::exchange(source_, target), target, std::exchange(from_, to), to,
        problem_.element_bytes(exit.is_complex), kind == Step::local ? Sync::signal : machine_.sync,
        geometry::transpose_overlaps(*exit.decomposition, to.decomposition(), to.rank())});
  }

  void add_local(const Stage& stage, double factor, const Placement& to, Buffer target) {
    Step& step = add(Step::local, stage, factor, to, target);
    step.slices.emplace_back(make_slice(step, step.overlaps, machine_)).cells = to.box();
  }

  void add_copy(const Stage::Side& side, const Placement& to, Buffer target) {
    Step& step = add(Step::copy, {side, side, {}}, 1, to, target);
    step.slices.push_back(make_slice(step, step.overlaps, machine_));
  }

  void add_exchange(const Stage& stage, double factor, const Placement& to, Buffer target) {
    const Stage::Side& exit = stage.exit;
    if (stage.axes.empty()) return add_copy(exit, to, target);
    const int last = stage.axes[stage.axes.size() - 1];
    const bool needs_copy = machine_.memory == Memory::device && from_.options().order[0] == last &&
                            to.options().order[0] != last && is_too_long_to_cross(problem_, last);
    const bool may_fuse =
        problem_.may_fuse && !staged_.contains({schedule_.direction, schedule_.steps.size()});
    add(may_fuse && !needs_copy ? Step::fused : Step::staged, stage, factor, to, target);
    add_slices(schedule_,
               {exit.decomposition, to.rank(), {.order = problem_.order_for(stage.axes)}}, problem_,
               machine_);
  }

  const FftProblem& problem_;
  const Machine& machine_;
  const StepSet& staged_;
  Schedule& schedule_;
  // Where the data is, after the steps so far.
  Buffer source_ = input;
  Placement from_;
  Buffer multiplied_ = input;  ///< The source of a convolution's middle step.
};

Placement spectrum_of(const FftProblem& problem, const std::vector<Stage>& stages, Memory memory) {
  if (problem.spectrum) return *problem.spectrum;
  const Stage& last = stages.back();
  LayoutOptions storage = problem.storage;
  if (storage.order.empty()) {
    const Box largest = last.exit.decomposition->largest_box();
    const auto fastest = memory == Memory::host ? host_row_axis(problem, last, largest)
                                                : gpu_row_axis(problem, stages);
    storage.order =
        problem.transposed ? problem.order_for(last.axes, fastest) : problem.field.options().order;
  }
  return {last.exit.decomposition, problem.field.rank(), storage};
}

}  // namespace

std::deque<Schedule> fft_schedules(const FftProblem& problem, const Machine& machine,
                                   const StepSet& staged) {
  Argument in{problem.field, problem.element_bytes(problem.types.is_field_complex)};
  std::deque<Schedule> schedules;
  if (problem.convolution) {
    StepMaker(problem, machine, staged, schedules.emplace_back(Schedule{.in = in, .out = in}))
        .add_steps(convolution_stages(problem, machine.memory));
    return schedules;
  }
  std::vector<Stage> stages = find_stages(problem, machine.memory);
  Argument out{spectrum_of(problem, stages, machine.memory),
               problem.element_bytes(problem.types.is_spectrum_complex)};
  for (const Direction direction : {forward, backward}) {
    Schedule& schedule = schedules.emplace_back(Schedule{
        .in = in, .out = out, .direction = direction, .overwrites_input = !problem.preserve_input});
    StepMaker(problem, machine, staged, schedule).add_steps(stages);
    std::swap(in, out);
    stages = reversed(std::move(stages));
  }
  return schedules;
}

}  // namespace gridloom::schedule
