#include "tune/problem.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "api/ghost_region.hpp"
#include "geometry/process_grid.hpp"
#include "kernels/signals.hpp"
#include "support/integer.hpp"
#include "support/settings.hpp"

namespace gridloom::tuning {
namespace {

void check_range(const char* name, std::int64_t value, std::int64_t least, std::int64_t most) {
  if (value < least || value > most) {
    refuse("{} = {} must be from {} to {}", name, value, least, most);
  }
}

void check_factor(const char* name, double value) {
  if (!std::isfinite(value) || value < 0) refuse("{} = {} must be 0 or more", name, value);
}

void check_absent(const char* name, bool is_given) {
  if (is_given) refuse("options.{} belongs to another context; leave it out", name);
}

template <class T>
std::string names_of(const std::vector<T>& values) {
  std::vector<std::string> names;
  names.reserve(values.size());
  for (const T& value : values) names.push_back(name_of(value));
  return fmt::format("{}", fmt::join(names, ", "));
}

/// Checks items of work, and describes them.
struct Describer {
  const Extents& extents;
  const AxisList<int>& grid;
  int rank;
  group::Shared& shared;
  group::Shared& own;  ///< What may differ between ranks.

  geometry::Placement pencil(const char* name, int axis, const LayoutOptions& storage) const {
    check_range(name, axis, 0, extents.size() - 1);
    geometry::Placement placement(
        std::make_shared<geometry::Grid>(extents, geometry::pencil_parts(grid, axis), false), rank,
        storage);
    const LayoutOptions& filled = placement.options();
    shared.add(name, fmt::format("{}, order {}, halo {}", axis, to_string(filled.order),
                                 to_string(filled.halo)));
    own.add("padding", to_string(filled.padding));
    return placement;
  }

  void elements(std::int64_t bytes, int fields) const {
    check_range("element_bytes", bytes, 1, mib);
    check_range("fields", fields, 1, kernels::max_fields);
    shared.add("element_bytes", bytes);
    shared.add("fields", fields);
  }

  void operator()(const TransposeWork& work) const {
    shared.add("work", "transpose");
    pencil("from", work.from, work.from_storage);
    pencil("to", work.to, work.to_storage);
    elements(work.element_bytes, work.fields);
    shared.add("in_place", work.in_place);
  }

  void operator()(const HaloWork& work) const {
    check_absent("workspace", work.options.workspace.has_value());
    if (work.options.symmetric_only && work.own_memory) {
      refuse("options.symmetric_only = true rules out own_memory = true");
    }
    shared.add("work", "halo");
    detail::ghost_region(pencil("axis", work.axis, work.storage), work.options, shared);
    elements(work.element_bytes, work.options.fields);
    shared.add("symmetric_only", work.options.symmetric_only);
  }

  /// The FFT library checks its own options, when the first candidate is planned.
  void operator()(const FftWork& work) const {
    const FftOptions& options = work.options;
    check_absent("workspace", options.workspace.has_value());
    check_absent("spectrum", options.spectrum.has_value());
    if (work.planner == nullptr) refuse("planner is null; leave it as it was made");
    if (work.real_bytes != 4 && work.real_bytes != 8) {
      refuse("real_bytes = {} must be 4 or 8", work.real_bytes);
    }
    if (work.is_field_complex && !work.is_spectrum_complex) {
      refuse("is_field_complex = true needs is_spectrum_complex = true");
    }
    check_range("options.strategy", static_cast<int>(options.strategy), 0,
                static_cast<int>(FftStrategy::staged));
    check_range("options.fields", options.fields, 1, kernels::max_fields);
    AxisList<int> bases;
    for (const Basis basis : options.bases) bases.push_back(static_cast<int>(basis));

    // This is a line of the key in tuning files, where plain "fft" means one field.
    shared.add("work",
               options.fields == 1 ? "fft" : fmt::format("fft of {} fields", options.fields));
    pencil("axis", work.axis, work.storage);
    shared.add("real_bytes", work.real_bytes);
    shared.add("is_field_complex", work.is_field_complex);
    shared.add("is_spectrum_complex", work.is_spectrum_complex);
    shared.add("in_place", work.in_place);
    shared.add("axes", to_string(options.axes));
    shared.add("bases", to_string(bases));
    // Nor has a key this line for a whole spectrum.
    if (!options.modes.empty()) shared.add("modes", to_string(options.modes));
    shared.add("real_axis", options.real_axis.value_or(-1));
    shared.add("scaling", static_cast<int>(options.scaling));
    shared.add("transposed", options.transposed);
    shared.add("whole_axis", options.whole_axis.value_or(-1));
    shared.add("spectrum order", to_string(options.storage.order));
    shared.add("spectrum halo", to_string(options.storage.halo));
    own.add("spectrum padding", to_string(options.storage.padding));
    shared.add("preserve_input", options.preserve_input);
    shared.add("reproducible", options.reproducible);
    shared.add("strategy", name_of(options.strategy));
  }
};

/// The items that weigh something.
std::vector<Work> check_work(const std::vector<Work>& work, const Describer& describe) {
  std::vector<Work> kept;
  for (std::size_t i = 0; i < work.size(); ++i) {
    const auto check = [&](const auto& item) {
      check_factor("weight", item.weight);
      if (item.weight == 0) return;
      describe(item);
      describe.shared.add("weight", item.weight);
      describe.own.add("own_memory", item.own_memory);
      kept.emplace_back(item);
    };
    try {
      std::visit(check, work[i]);
    } catch (const Error& error) {
      fail(error.kind(), "in work[{}], {}", i, error.what());
    }
  }
  if (kept.empty()) refuse("work has no item with a weight above 0, so there is nothing to time");
  return kept;
}

void describe_choices(const Problem& problem, const ContextOptions& context, group::Shared& shared,
                      group::Shared& own) {
  const Space& space = problem.space;
  const bool by_rows = problem.options.pencils.rank_order == RankOrder::row_major;
  shared.add("extents", to_string(problem.extents));
  shared.add("memory", to_string(context.memory));
  shared.add("grids", names_of(space.grids));
  shared.add("rank_order", by_rows ? "row_major" : "column_major");
  shared.add("protocols", names_of(space.protocols));
  shared.add("chunk_bytes",
             space.fixed_chunk_bytes ? std::to_string(*space.fixed_chunk_bytes) : "any");
  shared.add("ranks_per_node", *context.ranks_per_node);
  shared.add("shared_keys", *context.shared_keys);
  if (context.memory == Memory::device) shared.add("mpi_buffers", to_string(*context.mpi_buffers));
  own.add("threads", *context.threads);
  own.add("flush", static_cast<int>(*context.flush));
}

void check_effort(const TuneOptions& options, group::Shared& shared) {
  constexpr int most_runs = 1'000'000;
  check_range("warmups", options.warmups, 0, most_runs);
  check_range("trials", options.trials, 1, most_runs);
  check_factor("drop_ratio", options.drop_ratio);
  shared.add("warmups", options.warmups);
  shared.add("trials", options.trials);
  shared.add("drop_ratio", options.drop_ratio);
  shared.add("exhaustive", options.exhaustive);
  shared.add("retune", options.retune);
}

}  // namespace

ContextOptions Problem::context_for(const Candidate& candidate) const {
  ContextOptions context = options.context;
  context.transport = candidate.protocol.transport;
  context.sync = candidate.protocol.sync;
  context.chunk_bytes = candidate.chunk_bytes;
  return context;
}

PencilOptions Problem::pencils_for(const Candidate& candidate) const {
  return {candidate.ranks, options.pencils.rank_order};
}

Problem agree_on_problem(detail::Runtime& survey, const Extents& extents,
                         const std::vector<Work>& work, const TuneOptions& options) {
  group::Group& world = survey.world();
  Problem problem{extents, options};
  group::agree(world, "tune", [&](group::Shared& shared) {
    group::Shared own;
    geometry::check_extents(extents);
    problem.space = make_space(extents, work, options, survey.topology(options.pencils.rank_order),
                               !survey.resources().maps_all_ranks());
    describe_choices(problem, survey.options(), shared, own);
    problem.work = check_work(work, {extents, problem.space.grids[0], world.rank(), shared, own});
    problem.description = shared.lines() + own.lines();
    check_effort(options, shared);
  });
  return problem;
}

}  // namespace gridloom::tuning
