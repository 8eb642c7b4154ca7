#pragma once

#include "common/fields.hpp"
#include "kernels.hpp"
#include "problem.hpp"

namespace heat {

/// Douglas's alternating-direction scheme, which is of second order in space and in time and stable
/// for any time step. With Dx, Dy and Dz the second differences along the axes, a step solves
///
///   (1 - dt/2 Dx) (1 - dt/2 Dy) (1 - dt/2 Dz) change = dt (Dx + Dy + Dz) u
///
/// and adds `change` to `u`. The right side needs ghosts. Each factor on the left is a tridiagonal
/// system for every line along its axis, so it is solved in the pencils that hold those lines.
///
/// All members are collective.
class Solver {
 public:
  Solver(const Problem& problem, gl::Memory memory);

  /// On a GPU, only enqueues the work.
  void step();
  void synchronize() const { context_.synchronize(); }

  /// The largest distance from the exact solution at `time`, relative to its amplitude.
  [[nodiscard]] double error(double time) const;

  [[nodiscard]] const gl::AxisList<int>& process_grid() const { return pencils_.ranks(); }

 private:
  /// An array and the layout that it is in.
  struct Pencil {
    Pencil(const gl::Context& context, const gl::Pencils& pencils, int whole_axis, Index halo);

    [[nodiscard]] Field<double> field() { return field_of(values, layout); }

    int axis;
    gl::Layout layout;
    gl::Array<double> values;
  };

  void sweep(Pencil& change);

  Problem problem_;
  double dt_over_h2_;
  gl::Context context_;
  gl::Pencils pencils_;
  Pencil u_;
  /// The change in `u`, in each of the three pencils.
  Pencil x_, y_, z_;
  gl::Array<double> inverse_pivots_;
  gl::Halo<double> ghosts_;
  gl::Transpose<double> x_to_y_, y_to_z_, z_to_x_;
};

}  // namespace heat
