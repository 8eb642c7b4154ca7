// du/dt = Laplacian(u) in the unit cube, with u = 0 on its walls, starting from one sine mode.
#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

#include <gridloom/axes.hpp>

namespace heat {

struct Problem {
  /// Each axis has its own wavenumber, so that mixing two of them up shows.
  static constexpr double kx = 1 * std::numbers::pi;
  static constexpr double ky = 2 * std::numbers::pi;
  static constexpr double kz = 3 * std::numbers::pi;
  static constexpr double decay_rate = kx * kx + ky * ky + kz * kz;
  static constexpr double end_time = 0.01;

  /// Points along each axis. The walls lie one spacing beyond the first and the last.
  std::int64_t size;
  int steps;

  [[nodiscard]] double h() const { return 1 / double(size + 1); }
  [[nodiscard]] double dt() const { return end_time / steps; }

  [[nodiscard]] static double amplitude(double time) { return std::exp(-decay_rate * time); }

  [[nodiscard]] double mode(const gridloom::Extents& cell) const {
    const auto position = [&](int axis) { return double(cell[axis] + 1) * h(); };
    return std::sin(kx * position(0)) * std::sin(ky * position(1)) * std::sin(kz * position(2));
  }

  /// The largest acceptable error at the end, relative to the amplitude. The scheme gets the mode's
  /// decay rate wrong by one term in h^2 and one in dt^2; the margin covers the higher orders.
  [[nodiscard]] double tolerance() const {
    constexpr double margin = 1.25;
    constexpr double a = kx * kx, b = ky * ky, c = kz * kz;
    constexpr double crank_nicolson = decay_rate * decay_rate * decay_rate / 12;
    constexpr double splitting = decay_rate * (a * b + b * c + c * a) / 4;
    const double space = h() * h() * (a * a + b * b + c * c) / 12;
    const double time = dt() * dt() * std::abs(crank_nicolson - splitting);
    return margin * end_time * (space + time);
  }
};

}  // namespace heat
