#include "fft/problem.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <vector>

namespace gridloom::fft {
namespace {

constexpr std::array basis_names{"fourier", "dct1", "dct2", "dct3", "dct4",
                                 "dst1",    "dst2", "dst3", "dst4"};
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

/// The period of the sequence that `n` cells stand for.
double logical_length(Basis basis, double n) {
  if (basis == Basis::fourier) return n;
  return 2 * (basis == Basis::dct1 ? n - 1 : basis == Basis::dst1 ? n + 1 : n);
}

double lowest_wavenumber(Basis basis) {
  switch (basis) {
    case Basis::fourier:
    case Basis::dct1:
    case Basis::dct2:
      return 0;
    case Basis::dst1:
    case Basis::dst2:
      return 1;
    default:
      return 0.5;
  }
}

std::optional<int> choose_real_axis(const Problem& problem, std::optional<int> asked) {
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
    refuse("real_axis = {} must be one of the Fourier axes, {}", *asked,
           gridloom::to_string(fourier));
  }
  return asked.value_or(fourier[0]);
}

void check_spectrum_options(const Problem& problem, const FftOptions& options) {
  const int wishes =
      (options.transposed ? 0 : 1) + (options.whole_axis ? 1 : 0) + (options.spectrum ? 1 : 0);
  if (wishes > 1) refuse("give only one of transposed = false, whole_axis and spectrum");
  if (options.whole_axis &&
      (*options.whole_axis < 0 || *options.whole_axis >= problem.extents.size())) {
    refuse("whole_axis = {} must be from 0 to {}", *options.whole_axis, problem.extents.size() - 1);
  }
  if (!options.spectrum) return;
  const LayoutOptions& storage = options.storage;
  if (!storage.order.empty() || !storage.halo.empty() || !storage.padding.empty()) {
    refuse("storage must be left out when spectrum is given");
  }
  if (options.spectrum->extents() != problem.spectrum_extents) {
    refuse("spectrum has extents {}, but this transform has {} modes",
           gridloom::to_string(options.spectrum->extents()),
           gridloom::to_string(problem.spectrum_extents));
  }
}

}  // namespace

const char* to_string(Basis basis) { return checked_name("bases", basis, basis_names); }

Problem::Problem(const geometry::Placement& field, detail::FftTypes element_types,
                 const FftOptions& options, group::Shared& shared)
    : types(element_types),
      extents(field.decomposition().extents()),
      spectrum_extents(extents),
      bases(options.bases.empty() ? AxisList<Basis>::filled(extents.size(), Basis::fourier)
                                  : options.bases),
      scaling(options.scaling) {
  if (extents.size() == 1 && !field.decomposition().is_whole(0)) {
    fail(ErrorKind::unsupported, "extents = {} has one axis, which must lie on one rank",
         gridloom::to_string(extents));
  }
  if (bases.size() != extents.size()) {
    refuse("bases has {} entries, but must have {}, one for each axis", bases.size(),
           extents.size());
  }
  geometry::check_distinct_axes("axes", options.axes, extents.size());
  std::vector<const char*> names;
  for (const Basis basis : bases) names.push_back(to_string(basis));
  for (const int axis : field.options().order) {
    if (options.axes.empty() || contains(options.axes, axis)) {
      axes.push_back(axis);
    } else if (!is_fourier(axis)) {
      refuse("bases gives axis {} a {}, but axes = {} leaves it out", axis, names[axis],
             gridloom::to_string(options.axes));
    }
    if (bases[axis] == Basis::dct1 && extents[axis] == 1) {
      refuse("bases gives axis {} a dct1, which needs at least 2 cells", axis);
    }
  }
  real_axis = choose_real_axis(*this, options.real_axis);
  if (real_axis) spectrum_extents[*real_axis] = extents[*real_axis] / 2 + 1;
  check_spectrum_options(*this, options);

  shared.add("element size", types.real_bytes * (types.is_field_complex ? 2 : 1));
  shared.add("precision", types.real_bytes == 4 ? "single" : "double");
  shared.add("axes", gridloom::to_string(axes));
  shared.add("bases", fmt::format("{}", fmt::join(names, ", ")));
  shared.add("real_axis", real_axis.value_or(-1));
  shared.add("scaling", checked_name("scaling", scaling, scaling_names));
  shared.add("transposed", options.transposed);
  shared.add("whole_axis", options.whole_axis.value_or(-1));
  shared.add("strategy", checked_name("strategy", options.strategy, strategy_names));
  shared.add("reproducible", options.reproducible);
}

void Problem::check_for_gpu() const {
  for (const int axis : axes) {
    const Basis basis = bases[axis];
    if (basis == Basis::dct1 || basis == Basis::dct4 || basis == Basis::dst1 ||
        basis == Basis::dst4) {
      fail(ErrorKind::unsupported, "bases gives axis {} a {}, but a GPU has only types 2 and 3",
           axis, to_string(basis));
    }
  }
}

double Problem::factor(Direction direction) const {
  double cells = 1;
  for (const int axis : axes)
    cells *= logical_length(bases[axis], static_cast<double>(extents[axis]));
  if (scaling == Scaling::symmetric || scaling == Scaling::orthonormal) return 1 / std::sqrt(cells);
  return scaling == (direction == forward ? Scaling::forward : Scaling::backward) ? 1 / cells : 1;
}

double Problem::wavenumber(int axis, std::int64_t mode) const {
  if (!contains(axes, axis)) return 0;
  if (is_fourier(axis) && axis != real_axis && 2 * mode >= extents[axis]) mode -= extents[axis];
  return static_cast<double>(mode) + lowest_wavenumber(bases[axis]);
}

}  // namespace gridloom::fft
