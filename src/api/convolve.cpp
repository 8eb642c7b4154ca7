#include <algorithm>

#include <gridloom/fft.hpp>
#include <gridloom/front_end.hpp>

#include "api/access.hpp"
#include "api/arguments.hpp"
#include "api/fft_state.hpp"
#include "kernels/fft/passes.hpp"

namespace gridloom {
namespace {

using detail::FftState;
using detail::PlanState;

/// Fails the plan that the peers are in, or else the planning of it.
[[noreturn]] void refuse_in(const FftState& state, const PlanState* plan, std::size_t multipliers,
                            const Error& error, Stream stream) {
  const auto refuse_to_plan = [&](auto&... /*unused*/) { throw Error(error); };
  (plan != nullptr ? *plan : *state.plan_another("convolve", stream, refuse_to_plan))
      .refuse(0, multipliers, error, stream);
}

/// Null if no such convolution has been planned.
PlanState* find_plan(const FftState& state, std::size_t multipliers,
                     std::optional<int> tridiagonal_axis) {
  const auto found = std::ranges::find_if(state.convolutions, [&](const auto& plan) {
    const schedule::Convolution& kind = *plan->executor->plan().fft->convolution;
    return kind.has_several == (multipliers > 1) && kind.tridiagonal_axis == tridiagonal_axis;
  });
  return found == state.convolutions.end() ? nullptr : found->get();
}

std::optional<int> tridiagonal_axis_of(const Multiplier& multiplier) {
  return multiplier.tridiagonal ? std::optional(multiplier.tridiagonal->axis) : std::nullopt;
}

std::optional<int> common_tridiagonal_axis(std::span<const Multiplier> multipliers,
                                           const schedule::FftProblem& problem) {
  if (multipliers.empty()) refuse("the list of multipliers is empty");
  const std::optional<int> axis = tridiagonal_axis_of(multipliers.front());
  for (const Multiplier& other : multipliers) {
    if (tridiagonal_axis_of(other) == axis) continue;
    refuse("the multipliers of one call must all be tridiagonal along one axis, or none may be");
  }
  if (axis && (*axis < 0 || *axis >= problem.extents().size())) {
    refuse("the tridiagonal matrix's axis = {} must be from 0 to {}", *axis,
           problem.extents().size() - 1);
  }
  if (axis && schedule::contains(problem.axes, *axis)) {
    refuse("the tridiagonal matrix's axis = {} is transformed; leave it out of the FFT's axes",
           *axis);
  }
  return axis;
}

/// Collective, unless such a convolution has been planned.
PlanState& plan_for(FftState& state, std::span<const Multiplier> multipliers, Stream stream) {
  std::optional<int> axis;
  try {
    axis = common_tridiagonal_axis(multipliers, state.problem());
  } catch (const Error& error) {
    // There is no such kind, so the peers are most likely in a convolution like the last.
    refuse_in(state, state.last_convolution, multipliers.size(), error, stream);
  }
  PlanState* plan = find_plan(state, multipliers.size(), axis);
  if (plan == nullptr) {
    const auto convolve = [&](schedule::FftProblem& problem, group::Shared& shared) {
      problem.convolution = {detail::Access::placement(state.spectrum), multipliers.size() > 1,
                             axis};
      shared.add("several multipliers", multipliers.size() > 1);
      shared.add("the tridiagonal matrix's axis", axis.value_or(-1));
    };
    plan = state.convolutions.emplace_back(state.plan_another("convolve", stream, convolve)).get();
  }
  return *(state.last_convolution = plan);
}

/// Also waits for started calls that write them.
void check_values(FftState& state, const PlanState& plan, const detail::Numbers& values,
                  detail::Fields out, Stream stream) {
  const geometry::Placement& spectrum = plan.executor->plan().fft->convolution->spectrum;
  const std::int64_t element_bytes = values.real_bytes * (values.is_complex ? 2 : 1);
  try {
    state.value_checks.try_emplace(element_bytes, spectrum, element_bytes)
        .first->second.admit(*plan.runtime, values, false, stream);
  } catch (const Error& error) {
    fail(error.kind(), "the multiplier's values must lie as the spectrum does, but {}",
         error.what());
  }
  const executor::Use read(values.data, spectrum.size() * element_bytes, false);
  const executor::Footprint& written = plan.executor->plan().schedules.front().requirements.out;
  for (std::size_t f = 0; f < out.size(); ++f) {
    if (overlap(read, {out[f].data, written, true})) {
      refuse("the multiplier's values overlap output {}", f);
    }
  }
}

void check_multipliers(FftState& state, const PlanState& plan,
                       std::span<const Multiplier> multipliers, detail::Fields out, Stream stream) {
  if (out.size() != multipliers.size() && multipliers.size() + out.size() > 1) {
    refuse("there are {} multipliers, but {} outputs", multipliers.size(), out.size());
  }
  const auto selected = plan.runtime->select();
  const schedule::FftProblem& problem = *plan.executor->plan().fft;
  const schedule::Schedule& planned = plan.executor->plan().sizes.schedules.front();
  const Box modes = kernels::multiplied_modes(problem, planned.steps[planned.shared_steps]);
  state.terms.resize(std::max(state.terms.size(), multipliers.size()));
  state.multipliers.clear();
  for (const Multiplier& given : multipliers) {
    state.multipliers.push_back(
        checked_multiplier(given, problem, modes, state.terms[state.multipliers.size()]));
    if (given.values.real_bytes > 0) check_values(state, plan, given.values, out, stream);
  }
}

}  // namespace

void FftPlan::plan_convolve(std::span<const Multiplier> multipliers) {
  plan_for(state(), multipliers, {});
}

void FftPlan::convolve_fields(detail::Field in, std::span<const Multiplier> multipliers,
                              detail::Fields out, Stream stream) {
  FftState& own = state();
  own.runtime->require_open();
  PlanState& plan = plan_for(own, multipliers, stream);
  try {
    check_multipliers(own, plan, multipliers, out, stream);
  } catch (const Error& error) {
    plan.refuse(0, multipliers.size(), error, stream);
  }
  own.inputs.assign(out.size(), in);
  plan.executor->multiply_by(own.multipliers);
  plan.run(0, {own.inputs.data(), own.inputs.size()}, out, stream);
}

void detail::refuse_convolve(FftPlan& plan, std::size_t multipliers,
                             std::optional<int> tridiagonal_axis, const Error& error,
                             Stream stream) {
  FftState& state = Access::state(plan);
  const PlanState* failing = state.last_convolution;
  if (multipliers > 0) failing = find_plan(state, multipliers, tridiagonal_axis);
  refuse_in(state, failing, multipliers, error, stream);
}

}  // namespace gridloom
