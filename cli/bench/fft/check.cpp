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

Line summed_directly(const Line& line) {
  const std::size_t n = line.size();
  Line roots(n);
  Line modes(n);
  for (std::size_t j = 0; j < n; ++j) roots[j] = std::polar(1.0, -2 * std::numbers::pi * j / n);
  for (std::size_t k = 0; k < n; ++k) {
    for (std::size_t j = 0; j < n; ++j) modes[k] += line[j] * roots[j * k % n];
  }
  return modes;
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

}  // namespace

void check_fft(const FftRunner& runner, Backend& backend, const Case& which) {
  const FftType& type = which.fft_type;
  const auto count = static_cast<double>(which.size[0] * which.size[1] * which.size[2]);
  Product field{{}, type.is_complex, 1};
  Product spectrum{{}, true, std::sqrt(count)};
  for (int a = 0; a < 3; ++a) {
    for (std::int64_t j = 0; j < which.size[a]; ++j) {
      const auto phase = static_cast<double>(a + j * j % 1009);
      field.lines[a].emplace_back(std::sin(phase), type.is_complex ? std::cos(3 * phase) : 0);
    }
    spectrum.lines[a] = summed_directly(field.lines[a]);
  }

  const auto run = [&](const char* direction, const std::function<void()>& transform,
                       const Cells& from, const Product& given, const Cells& to,
                       const Product& wanted, double factor) {
    backend.clear(to.memory);
    backend.write(from.memory, [&](Bytes host) {
      each_value(from, host, type, given.is_complex,
                 [&]<class Real>(const Extents& cell, Real* numbers) {
                   const Complex value = given.at(cell);
                   numbers[0] = static_cast<Real>(value.real());
                   if (given.is_complex) numbers[1] = static_cast<Real>(value.imag());
                 });
    });
    transform();
    const double tolerance =
        (type.real_bytes == sizeof(float) ? 1e-3 : 1e-10) * wanted.root_mean_square;
    each_value(to, backend.read(to.memory), type, wanted.is_complex,
               [&](const Extents& cell, auto* numbers) {
                 const Complex found(numbers[0], wanted.is_complex ? numbers[1] : 0);
                 if (!(std::norm(found / factor - wanted.at(cell)) <= tolerance * tolerance)) {
                   fail(ErrorKind::system, "{} {} gave a wrong cell on rank {}: {}", runner.name,
                        direction, world::rank(), to_string(cell));
                 }
               });
  };
  run("forward", runner.forward, runner.field, field, runner.spectrum, spectrum, 1);
  run("backward", runner.backward, runner.spectrum, spectrum, runner.field, field, count);
  backend.clear(runner.field.memory);
  backend.clear(runner.spectrum.memory);
}

}  // namespace gridloom::cli
