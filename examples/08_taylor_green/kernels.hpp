// All the work between transforms, written once for the CPU and the GPU.
#pragma once

#include <variant>

#include "vectors.hpp"

namespace taylor_green {

/// Turns the vorticity into velocity x vorticity, at one point.
struct CrossProduct {
  Triple count;
  VectorField<double> velocity;
  VectorField<double> vorticity;

  ANYWHERE void operator()(Index i, Index j, Index k) const {
    vorticity.set(i, j, k, cross(velocity(i, j, k), vorticity(i, j, k)));
  }
};

/// The state of the flow, which the kernels over modes share.
struct Modes {
  Triple count;
  VectorField<double> wave;
  VectorField<Complex> velocity;
  VectorField<Complex> vorticity;

  ANYWHERE void set(Index i, Index j, Index k, Vector<Complex> u) const {
    velocity.set(i, j, k, u);
    vorticity.set(i, j, k, curl(wave(i, j, k), u));
  }
};

/// Makes a state of a transformed velocity.
struct Start : Modes {
  ANYWHERE void operator()(Index i, Index j, Index k) const {
    set(i, j, k, project(wave(i, j, k), velocity(i, j, k)));
  }
};

/// One stage of the classical Runge-Kutta method, in one pass over memory. It finds the transform
/// of velocity x vorticity in the vorticity's place, and leaves the state of the next stage.
struct Stage : Modes {
  VectorField<Complex> at_start;  ///< The velocity when the step began.
  VectorField<Complex> at_end;    ///< The velocity after the step, summed over the stages so far.
  double viscosity;
  double dt;
  int stage;

  ANYWHERE void operator()(Index i, Index j, Index k) const {
    const Vector<double> w = wave(i, j, k);
    const Vector<Complex> u = velocity(i, j, k);
    const Vector<Complex> rate = project(w, vorticity(i, j, k)) - viscosity * dot(w, w) * u;
    if (stage == 3) return set(i, j, k, at_end(i, j, k) + dt / 6 * rate);

    if (stage == 0) at_start.set(i, j, k, u);
    at_end.set(i, j, k, stage == 0 ? u + dt / 6 * rate : at_end(i, j, k) + dt / 3 * rate);
    set(i, j, k, at_start(i, j, k) + (stage == 2 ? dt : dt / 2) * rate);
  }
};

/// Means over the box, of half the squared velocity and of half the squared vorticity.
struct Means {
  double energy;
  double enstrophy;
};

/// What one line of modes, along the slowest axis, adds to the means by Parseval's theorem.
struct Measure : Modes {
  Index length;
  Means* sums;

  ANYWHERE void operator()(Index i, Index j, Index /*k*/) const {
    Means sum{};
    for (Index k = 0; k < length; ++k) {
      const double weight = wave.x(i, j, k) > 0 ? 1 : 0.5;  // It stands for its conjugate too.
      sum.energy += weight * norm_squared(velocity(i, j, k));
      sum.enstrophy += weight * norm_squared(vorticity(i, j, k));
    }
    sums[j * count.i + i] = sum;
  }
};

using Kernel = std::variant<CrossProduct, Start, Stage, Measure>;

}  // namespace taylor_green
