// The field is a product of three lines, so its spectrum is the product of their direct sums.
#include <array>
#include <cmath>
#include <complex>
#include <numbers>
#include <vector>

#include "bench/fft/runner.hpp"
#include "support/fail.hpp"
#include "support/text.hpp"
#include "world.hpp"

namespace gridloom::cli {
namespace {

using Complex = std::complex<double>;
using Line = std::vector<Complex>;

struct Product {
  std::array<Line, 3> lines;
  bool is_complex;
  double root_mean_square;

  [[nodiscard]] Complex at(const Extents& cell) const {
    return lines[0][cell[0]] * lines[1][cell[1]] * lines[2][cell[2]];
  }
};

/// With `sign` -1 the forward transform, and with 1 the backward one.
Line summed_directly(const Line& line, int sign) {
  const std::size_t n = line.size();
  Line roots(n);
  Line modes(n);
  for (std::size_t j = 0; j < n; ++j)
    roots[j] = std::polar(1.0, sign * 2 * std::numbers::pi * j / n);
  for (std::size_t k = 0; k < n; ++k) {
    for (std::size_t j = 0; j < n; ++j) modes[k] += line[j] * roots[j * k % n];
  }
  return modes;
}

/// Clears the `modes` that a grid of `kept` cells lacks, and returns that grid's.
Line truncate(Line& modes, std::int64_t kept) {
  const std::int64_t dropped = std::ssize(modes) - kept;
  if (dropped > 0) std::fill(&modes[(kept + 1) / 2], &modes[kept / 2 + dropped] + 1, 0);
  Line coarse = modes;
  coarse.erase(coarse.begin() + kept / 2 + 1, coarse.begin() + kept / 2 + 1 + dropped);
  return coarse;
}

/// Calls `visit(cell, numbers)` with the one or two real numbers of each cell.
template <class Visit>
void each_value(const Cells& cells, Bytes memory, const FftType& type, bool is_complex,
                const Visit& visit) {
  const auto walk = [&]<class Real>(Real* data) {
    for_each_cell(cells.box, [&](const Extents& cell) {
      std::int64_t at = cells.view.offset;
      for (int a = 0; a < 3; ++a) at += (cell[a] - cells.box.lo[a]) * cells.view.strides[a];
      visit(cell, data + at * (is_complex ? 2 : 1));
    });
  };
  type.real_bytes == sizeof(float) ? walk(reinterpret_cast<float*>(memory.data()))
                                   : walk(reinterpret_cast<double*>(memory.data()));
}

void fill(const Cells& cells, Backend& backend, const FftType& type, bool is_complex,
          const std::function<Complex(const Extents&)>& value_at) {
  backend.write(cells.memory, [&](Bytes host) {
    each_value(cells, host, type, is_complex, [&]<class Real>(const Extents& cell, Real* numbers) {
      const Complex value = value_at(cell);
      numbers[0] = static_cast<Real>(value.real());
      if (is_complex) numbers[1] = static_cast<Real>(value.imag());
    });
  });
}

/// `transform` must make `factor` times `wanted` of `given`. It leaves zeros behind.
void check_call(const std::string& name, const std::function<void()>& transform, const Cells& from,
                const Product& given, const Cells& to, const Product& wanted, double factor,
                Backend& backend, const FftType& type) {
  backend.clear(to.memory);
  fill(from, backend, type, given.is_complex, [&](const Extents& cell) { return given.at(cell); });
  transform();
  const double tolerance =
      (type.real_bytes == sizeof(float) ? 1e-3 : 1e-10) * wanted.root_mean_square;
  each_value(to, backend.read(to.memory), type, wanted.is_complex,
             [&](const Extents& cell, auto* numbers) {
               const Complex found(numbers[0], wanted.is_complex ? numbers[1] : 0);
               if (!(std::norm(found / factor - wanted.at(cell)) <= tolerance * tolerance)) {
                 fail(ErrorKind::system, "{} gave a wrong cell on rank {}: {}", name, world::rank(),
                      to_string(cell));
               }
             });
  backend.clear(from.memory);
  backend.clear(to.memory);
}

int transformed_axes(const Case& which) { return which.skips_last_axis ? 2 : 3; }

double transformed_cells(const Case& which) {
  return static_cast<double>(which.size[0] * which.size[1] *
                             (which.skips_last_axis ? 1 : which.size[2]));
}

/// A field, its forward transform, and the backward transform of that.
std::array<Product, 3> known_transforms(const Case& which) {
  const FftType& type = which.fft_type;
  Product field{{}, type.is_complex, 1};
  Product spectrum{{}, true, std::sqrt(transformed_cells(which))};
  Product returned{{}, type.is_complex, transformed_cells(which)};
  for (int a = 0; a < 3; ++a) {
    for (std::int64_t j = 0; j < which.size[a]; ++j) {
      const auto phase = static_cast<double>(a + j * j % 1009);
      field.lines[a].emplace_back(std::sin(phase), type.is_complex ? std::cos(3 * phase) : 0);
    }
    spectrum.lines[a] = returned.lines[a] = field.lines[a];
    if (a >= transformed_axes(which)) continue;
    Line modes = summed_directly(field.lines[a], -1);
    spectrum.lines[a] = truncate(modes, which.modes[a]);
    returned.lines[a] = summed_directly(modes, 1);
  }
  return {field, spectrum, returned};
}

}  // namespace

void fill_modes(const Cells& cells, Backend& backend, const FftType& type,
                const std::function<double(const Extents&)>& value) {
  fill(cells, backend, type, true, value);
}

void check_fft(const FftRunner& runner, Backend& backend, const Case& which) {
  const FftType& type = which.fft_type;
  const auto [field, spectrum, returned] = known_transforms(which);
  check_call(runner.name + " forward", runner.forward, runner.field, field, runner.spectrum,
             spectrum, 1, backend, type);
  check_call(runner.name + " backward", runner.backward, runner.spectrum, spectrum, runner.field,
             returned, 1, backend, type);
}

// Unscaled, each direction is the other's adjoint, except that the way back counts a mode of the
// real axis twice if its conjugate is not stored.
void check_adjoints(const FftRunner& runner, Backend& backend, const Case& which) {
  const FftType& type = which.fft_type;
  auto [field, weighted, returned] = known_transforms(which);
  if (!type.is_complex) {
    for (std::int64_t k = 1; 2 * k < which.modes[0]; ++k) weighted.lines[0][k] *= 2;
  }
  check_call(runner.name + " backward_adjoint", runner.backward_adjoint, runner.field, field,
             runner.spectrum, weighted, 1, backend, type);
  check_call(runner.name + " forward_adjoint", runner.forward_adjoint, runner.spectrum, weighted,
             runner.field, returned, 1, backend, type);
}

// The field has one wavenumber along each axis, so the multiplier only scales it. Along a solved
// axis it is an eigenvector of the second difference between two walls.
void check_convolution(const FftRunner& runner, Backend& backend, const Case& which) {
  Product field{{}, which.fft_type.is_complex, 1};
  double divisor = 1;
  for (int a = 0; a < 3; ++a) {
    const auto n = static_cast<double>(which.size[a]);
    const double angle = which.modes[a] > 2 ? 2 * std::numbers::pi / n : 0;
    for (std::int64_t j = 0; j < which.size[a]; ++j) {
      field.lines[a].emplace_back(std::cos(angle * (static_cast<double>(j) + 0.5)));
    }
    if (a < transformed_axes(which)) {
      divisor += angle > 0 ? 1 : 0;
    } else if (which.multiplier == BenchMultiplier::tridiagonal) {
      divisor += 2 - 2 * std::cos(angle);
    }
  }
  check_call(runner.name + " convolve", runner.convolve, runner.field, field, runner.result, field,
             transformed_cells(which) / divisor, backend, which.fft_type);
}

}  // namespace gridloom::cli
