#include "solver.hpp"

namespace poisson {
namespace {

gl::FftOptions horizontal_transform(const Problem& problem, gl::Memory memory) {
  using gl::Basis;
  return {
      .axes = {0, 1},
      .bases = {Basis::fourier, problem.side_walls ? Basis::dct2 : Basis::fourier, Basis::fourier},
      .whole_axis = 2,
      .storage = {.order = order_for_lines(2, memory)}};
}

/// What the second difference along X or Y multiplies each of this rank's modes by.
std::vector<double> eigenvalues(const gl::FftPlan& fft, const Problem& problem, int axis) {
  const bool counts_half_periods = axis == 1 && problem.side_walls;
  const double unit = (counts_half_periods ? 1 : 2) * Problem::pi / Problem::lengths[axis];
  const double h = problem.width(axis, 0);
  std::vector<double> values;
  for (const double number : fft.wavenumbers(axis)) {
    values.push_back(-std::pow(2 * std::sin(number * unit * h / 2) / h, 2));
  }
  return values;
}

}  // namespace

Solver::Solver(const gl::Context& context, const Problem& problem, const gl::Layout& layout)
    : context_(context),
      fft_(context, layout, horizontal_transform(problem, context.memory())),
      modes_(context, fft_.spectrum()),
      inverse_pivots_(context, fft_.spectrum()),
      below_(context, problem.cells[2]),
      above_(context, problem.cells[2]) {
  factor(problem);
}

void Solver::solve(const gl::Array<double>& f, gl::Array<double>& p) {
  const gl::Layout& spectrum = fft_.spectrum();
  fft_.forward(f, modes_);
  run<Kernel>(context_, SolveLine{.count = lines_of(spectrum, 2),
                                  .modes = field_of(modes_, spectrum),
                                  .inverse_pivots = field_of(inverse_pivots_, spectrum),
                                  .length = spectrum.extents()[2],
                                  .step = spectrum.strides()[2],
                                  .below = below_.data(),
                                  .above = above_.data()});
  fft_.backward(modes_, p);
}

void Solver::factor(const Problem& problem) {
  // No flux passes a wall, so the first of `below` and the last of `above` stay zero.
  const Index nz = problem.cells[2];
  std::vector<double> below(nz), above(nz);
  for (Index z = 1; z < nz; ++z) {
    const double distance = problem.centre(2, z) - problem.centre(2, z - 1);
    below[z] = 1 / (distance * problem.width(2, z));
    above[z - 1] = 1 / (distance * problem.width(2, z - 1));
  }
  below_.copy_from(below);
  above_.copy_from(above);

  const gl::Layout& spectrum = fft_.spectrum();
  const gl::Extents& first = spectrum.box().lo;
  const std::vector<double> in_x = eigenvalues(fft_, problem, 0);
  const std::vector<double> in_y = eigenvalues(fft_, problem, 1);
  std::vector<double> inverses(spectrum.size());
  gl::for_each_cell(spectrum.box(), [&](const gl::Extents& g) {
    const Index at = spectrum.index(g);
    const Index z = g[2];
    double pivot = in_x[g[0] - first[0]] + in_y[g[1] - first[1]] - below[z] - above[z];
    if (z > 0) pivot -= below[z] * above[z - 1] * inverses[at - spectrum.strides()[2]];
    // The mean's last pivot is zero. Setting its last value to zero chooses the free constant.
    inverses[at] = g == gl::Extents{0, 0, nz - 1} ? 0 : 1 / pivot;
  });
  inverse_pivots_.copy_from(inverses);
}

}  // namespace poisson
