#include "solver.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

namespace heat {
namespace {

/// For the matrix that `Sweep` solves.
std::vector<double> inverse_pivots(Index length, double s) {
  std::vector<double> inverses(length);
  double previous = 0;
  for (double& inverse : inverses) previous = inverse = 1 / (1 + 2 * s - s * s * previous);
  return inverses;
}

}  // namespace

Solver::Pencil::Pencil(const gl::Context& context, const gl::Pencils& pencils, int whole_axis,
                       Index halo)
    : axis(whole_axis),
      layout(pencils.along(
          axis, {.order = order_for_lines(axis, context.memory()), .halo = {halo, halo, halo}})),
      values(context, layout) {}

Solver::Solver(const Problem& problem, gl::Memory memory)
    : problem_(problem),
      dt_over_h2_(problem.dt() / (problem.h() * problem.h())),
      context_(MPI_COMM_WORLD, {.memory = memory}),
      pencils_(context_, {problem.size, problem.size, problem.size}),
      u_(context_, pencils_, 0, 1),
      x_(context_, pencils_, 0, 0),
      y_(context_, pencils_, 1, 0),
      z_(context_, pencils_, 2, 0),
      inverse_pivots_(context_, problem.size),
      // Everything lands in an Array, so no plan needs a workspace.
      ghosts_(context_, u_.layout, {.faces_only = true, .symmetric_only = true}),
      x_to_y_(context_, x_.layout, y_.layout, {.symmetric_only = true}),
      y_to_z_(context_, y_.layout, z_.layout, {.symmetric_only = true}),
      z_to_x_(context_, z_.layout, x_.layout, {.symmetric_only = true}) {
  inverse_pivots_.copy_from(inverse_pivots(problem.size, dt_over_h2_ / 2));

  // No exchange touches the ghosts beyond a wall, so their zeros are the boundary condition.
  fill(u_.values, u_.layout, [&](const gl::Extents& g) { return problem.mode(g); });
}

void Solver::step() {
  ghosts_.run(u_.values);
  run<Kernel>(context_, Residual{cells_of(u_.layout), u_.field(), x_.field(), dt_over_h2_});
  sweep(x_);
  x_to_y_.run(x_.values, y_.values);
  sweep(y_);
  y_to_z_.run(y_.values, z_.values);
  sweep(z_);
  z_to_x_.run(z_.values, x_.values);
  run<Kernel>(context_, Update{cells_of(u_.layout), u_.field(), x_.field()});
}

void Solver::sweep(Pencil& change) {
  run<Kernel>(context_, Sweep{.count = lines_of(change.layout, change.axis),
                              .change = change.field(),
                              .length = problem_.size,
                              .step = change.layout.strides()[change.axis],
                              .s = dt_over_h2_ / 2,
                              .inverse_pivots = inverse_pivots_.data()});
}

double Solver::error(double time) const {
  std::vector<double> host(u_.layout.size());
  u_.values.copy_to(host);
  const double amplitude = Problem::amplitude(time);
  double largest = 0;
  gl::for_each_cell(u_.layout.box(), [&](const gl::Extents& g) {
    const double distance = std::abs(host[u_.layout.index(g)] / amplitude - problem_.mode(g));
    // A maximum would drop a NaN.
    largest = std::isnan(distance) ? std::numeric_limits<double>::infinity()
                                   : std::max(largest, distance);
  });
  MPI_Allreduce(MPI_IN_PLACE, &largest, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return largest;
}

}  // namespace heat
