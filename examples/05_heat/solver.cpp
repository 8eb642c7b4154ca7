#include "solver.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

namespace heat {
namespace {

/// A core solves one line at a time and wants it contiguous. A GPU solves a line in each thread and
/// wants neighbouring threads to touch neighbouring memory.
gl::Order order_for_lines(int axis, gl::Memory memory) {
  const int next = (axis + 1) % 3;
  const int last = (axis + 2) % 3;
  return memory == gl::Memory::host ? gl::Order{axis, next, last} : gl::Order{next, last, axis};
}

Triple in_memory_order(const gl::Extents& by_axis, const gl::Layout& layout) {
  const gl::Order& order = layout.order();
  return {by_axis[order[0]], by_axis[order[1]], by_axis[order[2]]};
}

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

Field Solver::Pencil::field() {
  return {values.data() + layout.origin(), in_memory_order(layout.strides(), layout)};
}

Triple Solver::Pencil::cells() const { return in_memory_order(layout.box().extents(), layout); }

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

  // No exchange touches the ghosts beyond a wall, so these zeros are the boundary condition.
  std::vector<double> host(u_.layout.size(), 0.0);
  gl::for_each_cell(u_.layout.box(),
                    [&](const gl::Extents& g) { host[u_.layout.index(g)] = problem.mode(g); });
  u_.values.copy_from(host);
}

void Solver::step() {
  ghosts_.run(u_.values);
  run(Residual{u_.cells(), u_.field(), x_.field(), dt_over_h2_});
  sweep(x_);
  x_to_y_.run(x_.values, y_.values);
  sweep(y_);
  y_to_z_.run(y_.values, z_.values);
  sweep(z_);
  z_to_x_.run(z_.values, x_.values);
  run(Update{u_.cells(), u_.field(), x_.field()});
}

void Solver::sweep(Pencil& change) {
  if (change.layout.box().empty()) return;
  gl::Extents lines = change.layout.box().extents();
  lines[change.axis] = 1;
  run(Sweep{.count = in_memory_order(lines, change.layout),
            .change = change.field(),
            .length = problem_.size,
            .step = change.layout.strides()[change.axis],
            .s = dt_over_h2_ / 2,
            .inverse_pivots = inverse_pivots_.data()});
}

void Solver::run(const Kernel& kernel) const {
  context_.memory() == gl::Memory::host ? run_on_cpu(kernel) : run_on_gpu(kernel);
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
