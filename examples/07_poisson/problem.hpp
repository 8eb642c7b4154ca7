// Laplacian(p) = f in a channel, as for the pressure of an incompressible flow. X is periodic, Z
// ends in walls, and Y does either. The normal derivative is zero on a wall, so p is known only up
// to a constant. Values lie at the centres of cells, and the cells crowd towards the walls in Z.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>

#include <gridloom/axes.hpp>

namespace poisson {

struct Problem {
  static constexpr double pi = std::numbers::pi;
  static constexpr std::array lengths{2 * pi, pi, 2.0};

  gridloom::Extents cells;
  bool side_walls;

  /// Where cell `i` of an axis begins.
  [[nodiscard]] double face(int axis, std::int64_t i) const {
    constexpr double crowding = 1.2;
    const double even = double(i) / double(cells[axis]);
    if (axis < 2) return lengths[axis] * even;
    return lengths[axis] * (1 + std::tanh(crowding * (2 * even - 1)) / std::tanh(crowding)) / 2;
  }

  [[nodiscard]] double centre(int axis, std::int64_t i) const {
    return (face(axis, i) + face(axis, i + 1)) / 2;
  }

  [[nodiscard]] double width(int axis, std::int64_t i) const {
    return face(axis, i + 1) - face(axis, i);
  }

  /// The exact solution is a sum of products of cosines, which the Laplacian only scales.
  struct Term {
    std::array<double, 3> k;
    std::array<double, 3> phase;
  };

  /// The first is constant in X and Y, so that it meets the one singular system.
  [[nodiscard]] std::array<Term, 3> terms() const {
    const double ky = side_walls ? 1 : 2;  // Half a period, or a whole one.
    const double phase_y = side_walls ? 0 : 0.4;
    return {{{{0, 0, pi / 2}, {0, 0, 0}},
             {{1, ky, pi}, {0.7, phase_y, 0}},
             {{3, 2 * ky, pi / 2}, {1.9, phase_y, 0}}}};
  }

  [[nodiscard]] double value(const Term& term, const gridloom::Extents& cell) const {
    double product = 1;
    for (int a = 0; a < 3; ++a) product *= std::cos(term.k[a] * centre(a, cell[a]) + term.phase[a]);
    return product;
  }

  [[nodiscard]] double solution(const gridloom::Extents& cell) const {
    double p = 0;
    for (const Term& term : terms()) p += value(term, cell);
    return p;
  }

  [[nodiscard]] double source(const gridloom::Extents& cell) const {
    double f = 0;
    for (const Term& term : terms()) {
      const auto [kx, ky, kz] = term.k;
      f -= (kx * kx + ky * ky + kz * kz) * value(term, cell);
    }
    return f;
  }

  /// The largest acceptable error. A second difference gets k^2 wrong by the fraction (k h)^2 / 12.
  [[nodiscard]] double tolerance() const {
    double sum = 0;
    for (const Term& term : terms()) {
      double kh = 0;
      for (int a = 0; a < 3; ++a) kh = std::max(kh, term.k[a] * width(a, cells[a] / 2));
      sum += kh * kh / 12;
    }
    return sum;
  }
};

}  // namespace poisson
