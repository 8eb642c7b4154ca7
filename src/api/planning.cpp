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

/// Checks the options that all plans have, and puts them in `request`.
template <class Options>
void check_common(const Runtime& runtime, const Options& options, const PlanTerms& terms,
                  exchange::Request& request, group::Shared& shared) {
  if (options.fields < 1 || options.fields > copy::max_fields) {
    refuse("fields = {} must be from 1 to {}", options.fields, copy::max_fields);
  }
  if (options.workspace && options.symmetric_only) {
    refuse("symmetric_only = true leaves no use for the workspace that was given");
  }
  request.fields = options.fields;
  request.max_fields = terms.tight ? options.fields : copy::max_fields;
  request.sync = terms.sync.value_or(*runtime.options().sync);
  request.exit_on_failure = terms.exit_on_failure;
  if (!options.symmetric_only) request.workspace = workspace_for(runtime, options.workspace);
  shared.add("element size", request.element_bytes);
  shared.add("symmetric_only", options.symmetric_only);
  shared.add("workspace", request.workspace ? request.workspace->serial() : 0);
  shared.add("fields", options.fields);
  shared.add("tight", terms.tight);
  shared.add("sync", to_string(*request.sync));
}

PlanState* make_transpose(const Context& context, const Layout& from, const Layout& to,
                          std::int64_t element_bytes, const TransposeOptions& options,
                          const PlanTerms& terms) {
  const auto& runtime = Access::runtime(context);
  const auto selected = runtime->select();
  exchange::Request request{
      {}, {}, Access::placement(from), Access::placement(to), element_bytes, false, {}};
  runtime->construct("Transpose", [&](group::Shared& shared) {
    if (from.extents() != to.extents()) {
      refuse("from has extents {}, but to has extents {}", to_string(from.extents()),
             to_string(to.extents()));
    }
    check_layout(*runtime, "from", request.from, element_bytes, shared);
    check_layout(*runtime, "to", request.to, element_bytes, shared);
    check_fits(*runtime, "to", request.to, element_bytes);
    check_common(*runtime, options, terms, request, shared);
    request.schedule = geometry::transpose_schedule(request.from.decomposition(),
                                                    request.to.decomposition(), context.rank());
  });
  request.name = numbered(*runtime, "Transpose");
  return new PlanState(runtime, request);
}

PlanState* make_halo(const Context& context, const Layout& layout, std::int64_t element_bytes,
                     const HaloOptions& options, const PlanTerms& terms) {
  const auto& runtime = Access::runtime(context);
  const auto selected = runtime->select();
  const Placement& placement = Access::placement(layout);
  exchange::Request request{{}, {}, placement, placement, element_bytes, true, {}};
  runtime->construct("Halo", [&](group::Shared& shared) {
    check_layout(*runtime, "layout", placement, element_bytes, shared);
    if (options.symmetric_only) check_fits(*runtime, "layout", placement, element_bytes);
    check_common(*runtime, options, terms, request, shared);
    request.schedule = geometry::halo_schedule(
        placement.decomposition(), ghost_region(placement, options, shared), context.rank());
  });
  request.name = numbered(*runtime, "Halo");
  return new PlanState(runtime, request);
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
