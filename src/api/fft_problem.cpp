#include "api/fft_problem.hpp"

#include <fmt/format.h>

#include <array>
#include <vector>

#include "api/access.hpp"
#include "schedule/stages.hpp"

namespace gridloom::detail {
namespace {

using schedule::contains;
using schedule::FftProblem;

constexpr std::array scaling_names{"backward", "forward", "symmetric", "none", "orthonormal"};
constexpr std::array strategy_names{"automatic", "fused", "staged"};

template <class Enum, std::size_t N>
const char* checked_name(const char* option, Enum value, const std::array<const char*, N>& names) {
  if (static_cast<std::size_t>(value) >= N) {
    refuse("{} = {} is not valid; the valid values are: {}", option, static_cast<int>(value),
           fmt::join(names, ", "));
  }
  return names[static_cast<std::size_t>(value)];
}

std::optional<int> choose_real_axis(const FftProblem& problem, std::optional<int> asked) {
  AxisList<int> fourier;
  for (const int axis : problem.axes) {
    if (problem.is_fourier(axis)) fourier.push_back(axis);
  }
  if (!problem.types.is_field_complex && problem.types.is_spectrum_complex == fourier.empty()) {
    refuse("a real field with {} Fourier axis has {} modes, so it needs {}",
           fourier.empty() ? "no" : "a", fourier.empty() ? "real" : "complex",
           fourier.empty() ? "Fft<T, T>" : "Fft<T>");
  }
  if (problem.types.is_field_complex || fourier.empty()) {
    if (asked) refuse("real_axis = {} needs a real field with a Fourier axis", *asked);
    return std::nullopt;
  }
  if (asked && !contains(fourier, *asked)) {
    refuse("real_axis = {} must be one of the Fourier axes, {}", *asked, to_string(fourier));
  }
  return asked.value_or(fourier[0]);
}

void set_real_axis(FftProblem& problem, std::optional<int> axis) {
  problem.real_axis = axis;
  problem.spectrum_extents = problem.modes;
  if (axis) problem.spectrum_extents[*axis] = problem.modes[*axis] / 2 + 1;
}

/// Of the real axes with the fewest stages, takes the fastest in memory.
void save_exchanges(FftProblem& problem, Memory memory) {
  for (const int axis : problem.axes) {
    if (!problem.is_fourier(axis)) continue;
    FftProblem other = problem;
    set_real_axis(other, axis);
    if (find_stages(other, memory).size() < find_stages(problem, memory).size())
      set_real_axis(problem, axis);
  }
}

void check_modes(const FftProblem& problem) {
  const Extents& extents = problem.extents();
  if (problem.modes.size() != extents.size()) {
    refuse("modes has {} entries, but must have {}, one for each axis", problem.modes.size(),
           extents.size());
  }
  for (int axis = 0; axis < extents.size(); ++axis) {
    if (problem.modes[axis] < 1 || problem.modes[axis] > extents[axis]) {
      refuse("modes = {} must be from 1 to the field's extents, {}", to_string(problem.modes),
             to_string(extents));
    }
    if (problem.modes[axis] < extents[axis] && !contains(problem.axes, axis)) {
      refuse("modes = {} must keep all {} cells of axis {}, which is not transformed",
             to_string(problem.modes), extents[axis], axis);
    }
  }
}

void check_spectrum_options(const FftProblem& problem, const FftOptions& options) {
  const int wishes =
      (options.transposed ? 0 : 1) + (options.whole_axis ? 1 : 0) + (options.spectrum ? 1 : 0);
  if (wishes > 1) refuse("give only one of transposed = false, whole_axis and spectrum");
  if (options.whole_axis &&
      (*options.whole_axis < 0 || *options.whole_axis >= problem.extents().size())) {
    refuse("whole_axis = {} must be from 0 to {}", *options.whole_axis,
           problem.extents().size() - 1);
  }
  if (!options.spectrum) return;
  const LayoutOptions& storage = options.storage;
  if (!storage.order.empty() || !storage.halo.empty() || !storage.padding.empty()) {
    refuse("storage must be left out when spectrum is given");
  }
  if (options.spectrum->extents() != problem.spectrum_extents) {
    refuse("spectrum has extents {}, but this transform has {} modes",
           to_string(options.spectrum->extents()), to_string(problem.spectrum_extents));
  }
}

}  // namespace

FftProblem fft_problem(const geometry::Placement& field, FftTypes types, const FftOptions& options,
                       Memory memory, group::Shared& shared) {
  const Extents& extents = field.decomposition().extents();
  const auto bases = options.bases.empty() ? AxisList<Basis>::filled(extents.size(), Basis::fourier)
                                           : options.bases;
  FftProblem problem{.types = types,
                     .field = field,
                     .modes = options.modes.empty() ? extents : options.modes,
                     .spectrum_extents = extents,
                     .bases = bases,
                     .scaling = options.scaling,
                     .transposed = options.transposed,
                     .whole_axis = options.whole_axis,
                     .storage = options.storage,
                     .preserve_input = options.preserve_input,
                     .may_fuse = options.strategy != FftStrategy::staged,
                     .reproducible = options.reproducible && memory == Memory::host};
  if (options.spectrum) problem.spectrum = Access::placement(*options.spectrum);
  if (extents.size() == 1 && !field.decomposition().is_whole(0)) {
    fail(ErrorKind::unsupported, "extents = {} has one axis, which must lie on one rank",
         to_string(extents));
  }
  if (bases.size() != extents.size()) {
    refuse("bases has {} entries, but must have {}, one for each axis", bases.size(),
           extents.size());
  }
  geometry::check_distinct_axes("axes", options.axes, extents.size());
  std::vector<const char*> names;
  for (const Basis basis : bases)
    names.push_back(checked_name("bases", basis, schedule::basis_names));
  for (const int axis : field.options().order) {
    if (options.axes.empty() || contains(options.axes, axis)) {
      problem.axes.push_back(axis);
    } else if (!problem.is_fourier(axis)) {
      refuse("bases gives axis {} a {}, but axes = {} leaves it out", axis, names[axis],
             to_string(options.axes));
    }
    if (bases[axis] == Basis::dct1 && extents[axis] == 1) {
      refuse("bases gives axis {} a dct1, which needs at least 2 cells", axis);
    }
  }
  check_modes(problem);
  const bool is_automatic = options.real_axis == automatic_axis;
  if (is_automatic && (options.spectrum || options.reproducible)) {
    refuse("real_axis cannot be automatic with {}",
           options.spectrum ? "a given spectrum" : "reproducible");
  }
  set_real_axis(problem,
                choose_real_axis(problem, is_automatic ? std::nullopt : options.real_axis));
  check_spectrum_options(problem, options);
  if (is_automatic && problem.real_axis) save_exchanges(problem, memory);

  shared.add("element size", types.real_bytes * (types.is_field_complex ? 2 : 1));
  shared.add("precision", types.real_bytes == 4 ? "single" : "double");
  shared.add("axes", to_string(problem.axes));
  shared.add("bases", fmt::format("{}", fmt::join(names, ", ")));
  shared.add("modes", to_string(problem.modes));
  shared.add("real_axis", problem.real_axis.value_or(-1));
  shared.add("scaling", checked_name("scaling", options.scaling, scaling_names));
  shared.add("transposed", options.transposed);
  shared.add("whole_axis", options.whole_axis.value_or(-1));
  shared.add("strategy", checked_name("strategy", options.strategy, strategy_names));
  shared.add("reproducible", options.reproducible);
  return problem;
}

}  // namespace gridloom::detail
