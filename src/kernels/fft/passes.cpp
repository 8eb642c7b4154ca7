#include "kernels/fft/passes.hpp"

namespace gridloom::kernels {
namespace {

using schedule::Arithmetic;

AxisPass pass_along(const schedule::FftProblem& problem, int axis, bool is_forward,
                    bool reads_complex) {
  const std::int64_t cells = problem.extents()[axis];
  const std::int64_t modes = problem.spectrum_extents[axis];
  return {axis,
          {.basis = problem.bases[axis],
           .length = cells,
           .is_forward = is_forward,
           .reads_complex = reads_complex,
           .yields_complex = axis == problem.real_axis ? is_forward : reads_complex,
           .is_orthonormal = problem.scaling == Scaling::orthonormal,
           .is_reproducible = problem.reproducible,
           .is_adjoint = problem.is_adjoint,
           .dropped = cells - problem.modes[axis]},
          is_forward ? cells : modes,
          is_forward ? modes : cells};
}

}  // namespace

std::vector<AxisPass> passes_of(const schedule::FftProblem& problem, const schedule::Step& step) {
  const Arithmetic& arithmetic = step.arithmetic;
  const bool is_complex = arithmetic.reads_complex;
  const int first = arithmetic.axes[0];
  if (arithmetic.kind == Arithmetic::multiplies) {
    const std::int64_t length = step.from.box().extent(first);
    const LineKind unchanged{.length = length,
                             .reads_complex = is_complex,
                             .yields_complex = is_complex,
                             .is_identity = true};
    std::vector<AxisPass> passes{{first, unchanged, length, length, true}};
    if (arithmetic.axes.size() > 1) {
      passes.push_back(pass_along(problem, arithmetic.axes[1], false, is_complex));
    }
    return passes;
  }

  const bool is_forward = arithmetic.direction == schedule::forward;
  std::vector passes{pass_along(problem, first, is_forward, is_complex)};
  const bool then_complex = passes[0].kind.yields_complex;
  if (arithmetic.kind == Arithmetic::convolves) {
    passes.emplace_back(pass_along(problem, first, false, then_complex)).multiplies = true;
  } else if (arithmetic.axes.size() > 1) {
    passes.push_back(pass_along(problem, arithmetic.axes[1], is_forward, then_complex));
  }
  return passes;
}

Box multiplied_modes(const schedule::FftProblem& problem, const schedule::Step& step) {
  Box modes = step.from.box();
  const int axis = step.arithmetic.axes[0];
  if (step.arithmetic.kind == Arithmetic::convolves && !modes.empty()) {
    modes.hi[axis] = problem.spectrum_extents[axis];
  }
  return modes;
}

std::int64_t first_term(const Box& modes, int axis) {
  std::int64_t count = 0;
  for (int a = 0; a < axis; ++a) count += modes.extent(a);
  return count;
}

}  // namespace gridloom::kernels
