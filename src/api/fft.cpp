#include <gridloom/fft.hpp>

#include <exception>
#include <utility>

#include "api/access.hpp"
#include "api/arguments.hpp"
#include "api/report.hpp"
#include "device/trace.hpp"
#include "fft/transform.hpp"
#include "group/caller.hpp"

namespace gridloom {

using detail::Access;

/// What stands behind an FftPlan. On a GPU the ledger holds the transform too, since its kernels
/// may still be running.
struct detail::FftState {
  FftState(std::shared_ptr<Runtime> owner, const fft::Transform::Request& request)
      : runtime(std::move(owner)),
        transform(std::make_shared<fft::Transform>(runtime->site(), request)),
        spectrum(Access::layout(transform->spectrum())),
        name(request.name),
        report(runtime->site(), name, transform->info().sent_bytes) {
    if (runtime->site().on_device()) transform = runtime->site().ledger.enter(transform);
  }
  FftState(const FftState&) = delete;
  FftState& operator=(const FftState&) = delete;
  ~FftState() { transform->retire(std::uncaught_exceptions() > exceptions_at_birth); }

  void run(fft::Direction direction, Fields in, Fields out, Stream stream) {
    runtime->require_open();
    const auto selected = runtime->select();
    const device::Range range(name.c_str());
    const device::Range phase(direction == fft::forward ? "forward" : "backward");
    report.whole(in.size(), stream, [&] { transform->run(direction, in, out, stream); });
  }

  std::shared_ptr<Runtime> runtime;
  std::shared_ptr<fft::Transform> transform;
  Layout spectrum;
  std::string name;
  Report report;
  int exceptions_at_birth = std::uncaught_exceptions();
};

detail::FftState* fft::plan_with(MakeEngine make_host_engine, const Context& context,
                                 const Layout& field, detail::FftTypes types,
                                 const FftOptions& options) {
  const auto& runtime = Access::runtime(context);
  const auto selected = runtime->select();
  const geometry::Placement& placement = Access::placement(field);
  const geometry::Placement* spectrum = nullptr;
  std::optional<Problem> problem;
  std::shared_ptr<exchange::Workspace> workspace;
  runtime->construct("Fft", [&](group::Shared& shared) {
    const std::int64_t mode_bytes = 2 * types.real_bytes;
    check_layout(*runtime, "field", placement, mode_bytes, shared);
    problem.emplace(placement, types, options, shared);
    if (runtime->site().on_device()) problem->check_for_gpu();
    check_fits(*runtime, "field", placement, problem->element_bytes(types.is_field_complex));
    if (options.spectrum) {
      spectrum = &Access::placement(*options.spectrum);
      check_layout(*runtime, "spectrum", *spectrum, mode_bytes, shared);
    } else {
      // The field's boxes stand in for the spectrum's, which are not yet known.
      check_layout(*runtime, "storage", placement.with(options.storage), mode_bytes, shared);
      shared.add("storage.order", gridloom::to_string(options.storage.order));
    }
    workspace = workspace_for(*runtime, options.workspace);
    shared.add("workspace", workspace->serial());
  });
  // The runtime owns the executors, so they must not own it.
  const auto make_executor = [owner = runtime.get()](const exchange::Request& request) {
    return owner->make_plan(request);
  };
  auto state = std::make_unique<detail::FftState>(
      runtime, Transform::Request{numbered(*runtime, "Fft"), *problem, placement, spectrum, options,
                                  workspace, make_host_engine, make_executor});
  runtime->construct("Fft", [](group::Shared&) {});  // Releases a workspace that it outgrew.
  return state.release();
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
std::optional<int> FftPlan::real_axis() const { return state().transform->problem().real_axis; }
FftInfo FftPlan::info() const { return state().transform->info(); }
std::string FftPlan::describe() const { return state().transform->description(); }

std::int64_t FftPlan::modes_along(int axis) const {
  const Box& box = spectrum().box();
  if (axis < 0 || axis >= box.axes()) {
    refuse("Fft::wavenumbers on rank {}: axis = {} must be from 0 to {}",
           state_->runtime->world().rank(), axis, box.axes() - 1);
  }
  return box.extent(axis);
}

void FftPlan::write_wavenumbers(int axis, std::span<double> all) const {
  std::int64_t mode = spectrum().box().lo[axis];
  for (double& number : all) number = state_->transform->problem().wavenumber(axis, mode++);
}

void FftPlan::forward_fields(detail::Fields in, detail::Fields out, Stream stream) {
  state().run(fft::forward, in, out, stream);
}

void FftPlan::backward_fields(detail::Fields in, detail::Fields out, Stream stream) {
  state().run(fft::backward, in, out, stream);
}

}  // namespace gridloom
