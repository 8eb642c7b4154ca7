#include "solver.hpp"

#include <cmath>
#include <numbers>

#include "common/program.hpp"

namespace taylor_green {
namespace {

gl::Array<double> upload(const gl::Context& context, const std::vector<double>& values) {
  gl::Array<double> array(context, std::ssize(values));
  array.copy_from(values);
  return array;
}

}  // namespace

Solver::Solver(const Problem& problem, gl::Memory memory)
    : problem_(problem),
      context_(MPI_COMM_WORLD, {.memory = memory}),
      pencils_(context_, {problem.size, problem.size, problem.size}),
      u_(context_, pencils_.along(0)),
      omega_(context_, u_.layout),
      // With this scaling, the modes are the coefficients of the Fourier series.
      fft_(context_, u_.layout,
           {.modes = gl::Extents::filled(3, problem.modes()),
            .real_axis = 0,
            .scaling = gl::Scaling::forward,
            .fields = 3}),
      u_hat_(context_, fft_.spectrum()),
      omega_hat_(context_, fft_.spectrum()),
      at_start_(context_, fft_.spectrum()),
      at_end_(context_, fft_.spectrum()),
      wavenumbers_{upload(context_, fft_.wavenumbers(0)), upload(context_, fft_.wavenumbers(1)),
                   upload(context_, fft_.wavenumbers(2))},
      sums_(context_, cells_of(fft_.spectrum()).i * cells_of(fft_.spectrum()).j) {
  const double h = 2 * std::numbers::pi / double(problem.size);
  const auto sin = [&](Index i) { return std::sin(double(i) * h); };
  const auto cos = [&](Index i) { return std::cos(double(i) * h); };
  fill(u_.x, u_.layout, [&](const gl::Extents& g) { return sin(g[0]) * cos(g[1]) * cos(g[2]); });
  fill(u_.y, u_.layout, [&](const gl::Extents& g) { return -cos(g[0]) * sin(g[1]) * cos(g[2]); });
  start_from_points();
}

void Solver::step() {
  for (int stage = 0; stage < 4; ++stage) {
    fft_.backward({u_hat_.x, u_hat_.y, u_hat_.z, omega_hat_.x, omega_hat_.y, omega_hat_.z},
                  {u_.x, u_.y, u_.z, omega_.x, omega_.y, omega_.z});
    run<Kernel>(context_, CrossProduct{cells_of(u_.layout), u_.field(), omega_.field()});
    fft_.forward({omega_.x, omega_.y, omega_.z}, {omega_hat_.x, omega_hat_.y, omega_hat_.z});
    run<Kernel>(context_, Stage{modes(), at_start_.field(), at_end_.field(), problem_.viscosity(),
                                problem_.dt, stage});
  }
}

Means Solver::measure() {
  Measure lines{modes(), cells_of(fft_.spectrum()).k, sums_.data()};
  lines.count.k = 1;
  run<Kernel>(context_, lines);

  std::vector<Means> sums(sums_.size());
  sums_.copy_to(sums);
  std::array<double, 2> total{};
  for (const Means& sum : sums) total = {total[0] + sum.energy, total[1] + sum.enstrophy};
  MPI_Allreduce(MPI_IN_PLACE, total.data(), 2, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  return {total[0], total[1]};
}

void Solver::save(const std::string& folder, const gl::Attributes& attrs) {
  fft_.backward({u_hat_.x, u_hat_.y, u_hat_.z}, {u_.x, u_.y, u_.z});
  on_all([&] {
    gl::save(context_, folder,
             {{"u", u_.layout, u_.x}, {"v", u_.layout, u_.y}, {"w", u_.layout, u_.z}},
             {.attrs = attrs});
  });
}

void Solver::load(const std::string& folder) {
  on_all([&] {
    gl::load(context_, folder,
             {{"u", u_.layout, u_.x}, {"v", u_.layout, u_.y}, {"w", u_.layout, u_.z}});
  });
  start_from_points();
}

void Solver::load_files(const std::string& folder) {
  on_all([&] {
    gl::load(context_, folder + "/u.npy", u_.layout, u_.x);
    gl::load(context_, folder + "/v.npy", u_.layout, u_.y);
    gl::load(context_, folder + "/w.npy", u_.layout, u_.z);
  });
  start_from_points();
}

void Solver::start_from_points() {
  fft_.forward({u_.x, u_.y, u_.z}, {u_hat_.x, u_hat_.y, u_hat_.z});
  run<Kernel>(context_, Start{modes()});
}

Modes Solver::modes() {
  // A component of the wave vector is a field that has a stride along its own axis only.
  const auto wave = [&](int axis) {
    gl::Extents strides{0, 0, 0};
    strides[axis] = 1;
    return Field<double>{wavenumbers_[axis].data(), in_memory_order(strides, fft_.spectrum())};
  };
  return {.count = cells_of(fft_.spectrum()),
          .wave = {wave(0), wave(1), wave(2)},
          .velocity = u_hat_.field(),
          .vorticity = omega_hat_.field()};
}

}  // namespace taylor_green
