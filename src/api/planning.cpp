// Turns the arguments of Transpose and Halo into a request for the one executor.
#include <gridloom/front_end.hpp>
#include <gridloom/halo.hpp>
#include <gridloom/transpose.hpp>

#include "api/access.hpp"
#include "api/arguments.hpp"
#include "api/ghost_region.hpp"
#include "api/plan_state.hpp"
#include "support/settings.hpp"

namespace gridloom::detail {
namespace {

using geometry::Placement;

/// Checks the options that all plans have, and puts them in `request`, with the schedule that
/// `make` returns for a machine.
template <class Options, class Make>
void fill_in(Runtime& runtime, const Options& options, const PlanTerms& terms,
             executor::PlanRequest& request, group::Shared& shared, const Make& make) {
  check_fields(options.fields, shared);
  if (options.workspace && options.symmetric_only) {
    refuse("symmetric_only = true leaves no use for the workspace that was given");
  }
  if (!options.symmetric_only) request.workspace = workspace_for(runtime, options.workspace);
  schedule::Machine machine = runtime.resources().machine;
  request.sync = machine.sync = terms.sync.value_or(machine.sync);
  request.exit_on_failure = terms.exit_on_failure;
  const schedule::Schedule& made = request.schedules.emplace_back(make(machine));
  request.fields = {options.fields, terms.tight ? options.fields : kernels::max_fields,
                    request.workspace ? schedule::room_for(made) : -1};
  shared.add("element size", made.in.element_bytes);
  shared.add("symmetric_only", options.symmetric_only);
  shared.add("workspace", request.workspace ? request.workspace->serial() : 0);
  shared.add("tight", terms.tight);
  shared.add("sync", to_string(request.sync));
}

PlanState* make_transpose(const Context& context, const Layout& from, const Layout& to,
                          std::int64_t element_bytes, const TransposeOptions& options,
                          const PlanTerms& terms) {
  const auto& runtime = Access::runtime(context);
  const auto selected = runtime->select();
  const Placement& source = Access::placement(from);
  const Placement& target = Access::placement(to);
  executor::PlanRequest request;
  runtime->construct("Transpose", [&](group::Shared& shared) {
    if (from.extents() != to.extents()) {
      refuse("from has extents {}, but to has extents {}", to_string(from.extents()),
             to_string(to.extents()));
    }
    check_layout(*runtime, "from", source, element_bytes, shared);
    check_layout(*runtime, "to", target, element_bytes, shared);
    check_fits(*runtime, "to", target, element_bytes);
    fill_in(*runtime, options, terms, request, shared, [&](const schedule::Machine& machine) {
      return schedule::transpose_schedule(source, target, element_bytes, machine);
    });
  });
  request.name = numbered(*runtime, "Transpose");
  return new PlanState(runtime, std::move(request));
}

PlanState* make_halo(const Context& context, const Layout& layout, std::int64_t element_bytes,
                     const HaloOptions& options, const PlanTerms& terms) {
  const auto& runtime = Access::runtime(context);
  const auto selected = runtime->select();
  const Placement& placement = Access::placement(layout);
  executor::PlanRequest request;
  runtime->construct("Halo", [&](group::Shared& shared) {
    check_layout(*runtime, "layout", placement, element_bytes, shared);
    if (options.symmetric_only) check_fits(*runtime, "layout", placement, element_bytes);
    fill_in(*runtime, options, terms, request, shared, [&](const schedule::Machine& machine) {
      return schedule::halo_schedule(placement, ghost_region(placement, options, shared),
                                     element_bytes, machine);
    });
  });
  request.name = numbered(*runtime, "Halo");
  return new PlanState(runtime, std::move(request));
}

}  // namespace

PlanState* plan_transpose(const Context& context, const Layout& from, const Layout& to,
                          std::int64_t element_bytes, const TransposeOptions& options) {
  return make_transpose(context, from, to, element_bytes, options, {});
}

PlanState* plan_halo(const Context& context, const Layout& layout, std::int64_t element_bytes,
                     const HaloOptions& options) {
  return make_halo(context, layout, element_bytes, options, {});
}

UntypedPlan::UntypedPlan(const Context& context, const Layout& from, const Layout& to,
                         std::int64_t element_bytes, const TransposeOptions& options,
                         const PlanTerms& terms)
    : Plan(make_transpose(context, from, to, element_bytes, options, terms)) {}

UntypedPlan::UntypedPlan(const Context& context, const Layout& layout, std::int64_t element_bytes,
                         const HaloOptions& options, const PlanTerms& terms)
    : Plan(make_halo(context, layout, element_bytes, options, terms)) {}

}  // namespace gridloom::detail
