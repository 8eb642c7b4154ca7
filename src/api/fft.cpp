#include <gridloom/fft.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

#include <gridloom/front_end.hpp>

#include "api/access.hpp"
#include "api/arguments.hpp"
#include "api/fft_problem.hpp"
#include "api/fft_state.hpp"
#include "group/caller.hpp"
#include "schedule/fft.hpp"

namespace gridloom {
namespace {

schedule::FftProblem checked_problem(detail::Runtime& runtime, const geometry::Placement& field,
                                     detail::FftTypes types, const FftOptions& options,
                                     group::Shared& shared) {
  const std::int64_t mode_bytes = 2 * types.real_bytes;
  check_layout(runtime, "field", field, mode_bytes, shared);
  schedule::FftProblem problem =
      fft_problem(field, types, options, runtime.options().memory, shared);
  check_fits(runtime, "field", field, problem.element_bytes(types.is_field_complex));
  if (problem.spectrum) {
    check_layout(runtime, "spectrum", *problem.spectrum, mode_bytes, shared);
  } else {
    // The field's boxes stand in for the spectrum's, which are not yet known.
    check_layout(runtime, "storage", field.with(options.storage), mode_bytes, shared);
    shared.add("storage.order", to_string(options.storage.order));
  }
  detail::check_fields(options.fields, shared);
  return problem;
}

}  // namespace

detail::FftState* detail::plan_fft(const Context& context, const Layout& field, FftTypes types,
                                   const FftOptions& options) {
  const auto& runtime = Access::runtime(context);
  const auto selected = runtime->select();
  const executor::Resources& resources = runtime->resources();
  executor::PlanRequest request;
  runtime->construct("Fft", [&](group::Shared& shared) {
    const schedule::FftProblem problem =
        checked_problem(*runtime, Access::placement(field), types, options, shared);
    request.workspace = workspace_for(*runtime, options.workspace);
    shared.add("workspace", request.workspace->serial());
    request.schedules = schedule::fft_schedules(problem, resources.machine);
    request.fft = problem;
  });
  request.name = numbered(*runtime, "Fft");
  request.fields = {options.fields, options.fields, 0};
  request.sync = resources.machine.sync;
  const Layout spectrum = Access::layout(request.schedules.front().out.placement);
  return new detail::FftState{{runtime, std::move(request)}, spectrum};
}

std::unique_ptr<detail::PlanState> detail::FftState::plan_another(
    const char* call, Stream stream,
    const std::function<void(schedule::FftProblem&, group::Shared&)>& change) const {
  const auto selected = runtime->select();
  const executor::PreparedPlan& plan = executor->plan();
  const schedule::Machine& machine = runtime->resources().machine;
  executor::PlanRequest request{.name = fmt::format("{} ({})", plan.name, call),
                                .sync = machine.sync,
                                .workspace = plan.workspace,
                                .fft = problem()};
  runtime->construct(request.name, [&](group::Shared& shared) {
    if (machine.memory == Memory::device && device::capture_id(stream) != 0) {
      fail(ErrorKind::unsupported,
           "the stream is capturing a graph, but this call has yet to plan; make it once, or call "
           "plan_{}, before the capture",
           call);
    }
    change(*request.fft, shared);
    request.schedules = schedule::fft_schedules(*request.fft, machine);
  });
  const int fields = request.fft->convolution ? 1 : plan.sizes.fields_per_round;
  request.fields = {fields, fields, 0};
  return std::make_unique<PlanState>(runtime, std::move(request));
}

detail::PlanState& detail::FftState::adjoints(Stream stream) {
  if (!planned_adjoints) {
    planned_adjoints = plan_another("adjoints", stream,
                                    [](schedule::FftProblem& problem, group::Shared& /*shared*/) {
                                      problem.is_adjoint = true;
                                    });
  }
  return *planned_adjoints;
}

FftPlan::FftPlan(detail::FftState* adopted) noexcept : state_(adopted) {}
FftPlan::FftPlan(FftPlan&& other) noexcept = default;
FftPlan& FftPlan::operator=(FftPlan&& other) noexcept {
  if (this != &other) group::dispose(std::exchange(state_, std::move(other.state_)));
  return *this;
}
FftPlan::~FftPlan() { group::dispose(std::move(state_)); }

detail::FftState& FftPlan::state() const {
  if (!state_) fail(ErrorKind::invalid_state, "the plan has been moved from");
  return *state_;
}

const Layout& FftPlan::spectrum() const { return state().spectrum; }
std::optional<int> FftPlan::real_axis() const { return state().problem().real_axis; }
std::string FftPlan::describe() const { return state().describe(); }

FftInfo FftPlan::info() const {
  using schedule::Step;
  const PlanInfo plan = state().info();
  const std::vector<Step>& steps = state_->executor->plan().sizes.schedules.front().steps;
  return {static_cast<int>(std::ranges::count_if(steps, &Step::is_exchange)),
          static_cast<int>(std::ranges::count(steps, Step::fused, &Step::kind)),
          plan.sent_bytes,
          plan.workspace_bytes,
          plan.staging_bytes,
          plan.direct_peers,
          plan.network_peers};
}

std::int64_t FftPlan::modes_along(const char* call, int axis) const {
  const Box& box = spectrum().box();
  if (axis < 0 || axis >= box.axes()) {
    refuse("Fft::{} on rank {}: axis = {} must be from 0 to {}", call,
           state_->runtime->world().rank(), axis, box.axes() - 1);
  }
  return box.extent(axis);
}

void FftPlan::write_wavenumbers(int axis, const WavenumberOptions& options,
                                std::span<double> all) const {
  if (options.length && !(*options.length > 0 && std::isfinite(*options.length))) {
    refuse("Fft::wavenumbers on rank {}: length = {} along axis {} must be positive and finite",
           state_->runtime->world().rank(), *options.length, axis);
  }
  std::int64_t mode = spectrum().box().lo[axis];
  for (double& number : all) number = state_->problem().wavenumber(axis, mode++, options);
}

void FftPlan::write_weights(int axis, std::span<double> all) const {
  std::int64_t mode = spectrum().box().lo[axis];
  for (double& weight : all) weight = state_->problem().weight(axis, mode++);
}

void FftPlan::forward_fields(detail::Fields in, detail::Fields out, Stream stream) {
  state().run(schedule::forward, in, out, stream);
}

void FftPlan::backward_fields(detail::Fields in, detail::Fields out, Stream stream) {
  state().run(schedule::backward, in, out, stream);
}

void FftPlan::start_forward_fields(detail::Fields in, detail::Fields out, Stream stream) {
  state().start(schedule::forward, in, out, stream);
}

void FftPlan::start_backward_fields(detail::Fields in, detail::Fields out, Stream stream) {
  state().start(schedule::backward, in, out, stream);
}

void FftPlan::plan_adjoints() { state().adjoints({}); }

void FftPlan::forward_adjoint_fields(detail::Fields in, detail::Fields out, Stream stream) {
  state().adjoints(stream).run(schedule::backward, in, out, stream);
}

void FftPlan::backward_adjoint_fields(detail::Fields in, detail::Fields out, Stream stream) {
  state().adjoints(stream).run(schedule::forward, in, out, stream);
}

void detail::refuse_call(FftPlan& plan, FftCall call, std::size_t fields, const Error& error,
                         Stream stream) {
  FftState& state = Access::state(plan);
  const bool is_adjoint = call == FftCall::forward_adjoint || call == FftCall::backward_adjoint;
  const bool makes_modes = call == FftCall::forward || call == FftCall::backward_adjoint;
  (is_adjoint ? state.adjoints(stream) : state)
      .refuse(makes_modes ? schedule::forward : schedule::backward, fields, error, stream);
}

void FftPlan::finish(Stream stream) { state().finish(stream); }
void FftPlan::finish() { state().finish(std::nullopt); }

}  // namespace gridloom
