// Turns the arguments of Transpose, Halo and HaloSum into a request for the one executor.
#include <algorithm>

#include <gridloom/front_end.hpp>
#include <gridloom/halo.hpp>
#include <gridloom/transpose.hpp>

#include "api/access.hpp"
#include "api/arguments.hpp"
#include "api/ghost_region.hpp"
#include "api/plan_state.hpp"
#include "schedule/halo_sum.hpp"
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

void check_halo_layout(Runtime& runtime, const char* name, const Placement& placement,
                       Element element, const HaloOptions& options, group::Shared& shared) {
  check_layout(runtime, name, placement, element.bytes, shared);
  if (options.symmetric_only) check_fits(runtime, name, placement, element.bytes);
}

PlanState* make_halo(const Context& context, const Layout& layout, Element element,
                     const HaloOptions& options, const PlanTerms& terms) {
  const auto& runtime = Access::runtime(context);
  const auto selected = runtime->select();
  const Placement& placement = Access::placement(layout);
  executor::PlanRequest request;
  runtime->construct("Halo", [&](group::Shared& shared) {
    check_halo_layout(*runtime, "layout", placement, element, options, shared);
    fill_in(*runtime, options, terms, request, shared, [&](const schedule::Machine& machine) {
      return schedule::halo_schedule(placement, ghost_region(placement, options, shared, element),
                                     element, machine);
    });
  });
  request.name = numbered(*runtime, "Halo");
  return new PlanState(runtime, std::move(request));
}

void check_for_sums(Element element, const HaloOptions& options) {
  if (element.kind == Element::opaque) {
    refuse("elements must be integers, or real or complex numbers of single or double precision");
  }
  if (options.span_ghosts) refuse("span_ghosts = true would add ghosts to ghosts");
  if (options.symmetric_only) {
    refuse("symmetric_only = true leaves no workspace, in which the peers' ghosts must wait");
  }
}

/// Refuses layouts that cannot share a call.
std::vector<Placement> placements_of(const std::vector<Layout>& layouts) {
  if (layouts.empty()) refuse("the list of layouts is empty");
  std::vector<Placement> all;
  for (const Layout& layout : layouts) {
    const Placement& placement = all.emplace_back(Access::placement(layout));
    if (placement.shares_decomposition(all.front())) continue;
    refuse(
        "layouts 0 and {} do not share a decomposition: one comes from {}, and the other from {}. "
        "Make them from one layout, as its sections or by resizing it",
        all.size() - 1, all.front().root().describe(), placement.root().describe());
  }
  return all;
}

}  // namespace

PlanState* plan_transpose(const Context& context, const Layout& from, const Layout& to,
                          std::int64_t element_bytes, const TransposeOptions& options) {
  return make_transpose(context, from, to, element_bytes, options, {});
}

PlanState* plan_halo(const Context& context, const Layout& layout, Element element,
                     const HaloOptions& options) {
  return make_halo(context, layout, element, options, {});
}

PlanState* plan_halo(const Context& context, const std::vector<Layout>& layouts,
                     const std::vector<Element>& elements, const HaloOptions& options) {
  const auto& runtime = Access::runtime(context);
  const auto selected = runtime->select();
  executor::PlanRequest request{.is_unlike = true};
  runtime->construct("Halo", [&](group::Shared& shared) {
    if (layouts.size() != elements.size()) {
      refuse("there are {} layouts, but {} element types", layouts.size(), elements.size());
    }
    shared.add("layouts", layouts.size());
    const std::vector<Placement> placements = placements_of(layouts);
    const GhostOptions ghosts(options, placements, shared);
    for (std::size_t f = 0; f < layouts.size(); ++f) {
      const Placement& placement = placements[f];
      const std::string name = fmt::format("layout {}", f);
      check_halo_layout(*runtime, name.c_str(), placement, elements[f], options, shared);
      fill_in(*runtime, options, {}, request, shared, [&](const schedule::Machine& machine) {
        return schedule::halo_schedule(placement, ghosts.region(f, placement, elements[f]),
                                       elements[f], machine);
      });
    }
  });
  request.fields.least = request.fields.most =
      static_cast<int>(std::min<std::size_t>(layouts.size(), kernels::max_fields));
  request.name = numbered(*runtime, "Halo");
  return new PlanState(runtime, std::move(request));
}

PlanState* plan_halo_sum(const Context& context, const Layout& layout, Element element,
                         const HaloOptions& options) {
  const auto& runtime = Access::runtime(context);
  const auto selected = runtime->select();
  const Placement& placement = Access::placement(layout);
  executor::PlanRequest request;
  runtime->construct("HaloSum", [&](group::Shared& shared) {
    check_for_sums(element, options);
    check_halo_layout(*runtime, "layout", placement, element, options, shared);
    shared.add("numbers", element.kind == Element::integer ? "integers" : "floating-point");
    shared.add("number size", element.part_bytes);
    const geometry::GhostRegion ghosts = ghost_region(placement, options, shared, element);
    if (!ghosts.walls.empty()) refuse("it takes no walls: ghosts beyond a wall are left alone");
    fill_in(*runtime, options, {}, request, shared, [&](const schedule::Machine& machine) {
      return schedule::halo_sum_schedule(placement, ghosts, element, machine);
    });
  });
  request.name = numbered(*runtime, "HaloSum");
  return new PlanState(runtime, std::move(request));
}

UntypedPlan::UntypedPlan(const Context& context, const Layout& from, const Layout& to,
                         std::int64_t element_bytes, const TransposeOptions& options,
                         const PlanTerms& terms)
    : Plan(make_transpose(context, from, to, element_bytes, options, terms)) {}

UntypedPlan::UntypedPlan(const Context& context, const Layout& layout, Element element,
                         const HaloOptions& options, const PlanTerms& terms)
    : Plan(make_halo(context, layout, element, options, terms)) {}

}  // namespace gridloom::detail
