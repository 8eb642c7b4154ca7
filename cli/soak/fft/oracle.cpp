#include "fft/oracle.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "support/dice.hpp"

namespace gridloom::testing {
namespace {

using Line = std::vector<Exact>;

/// What cell `j` of `n` adds to mode `k`, by the definitions in SciPy's manual.
Exact weight(Basis basis, long double j, long double k, long double n) {
  constexpr long double pi = std::numbers::pi_v<long double>;
  const long double alternating = std::fmod(k, 2) == 0 ? 1 : -1;
  switch (basis) {
    case Basis::fourier:
      return std::polar(1.0L, -2 * pi * std::fmod(j * k, n) / n);
    case Basis::dct1:
      return j == 0 ? 1 : j == n - 1 ? alternating : 2 * std::cos(pi * j * k / (n - 1));
    case Basis::dct2:
      return 2 * std::cos(pi * (j + 0.5L) * k / n);
    case Basis::dct3:
      return j == 0 ? 1 : 2 * std::cos(pi * j * (k + 0.5L) / n);
    case Basis::dct4:
      return 2 * std::cos(pi * (j + 0.5L) * (k + 0.5L) / n);
    case Basis::dst1:
      return 2 * std::sin(pi * (j + 1) * (k + 1) / (n + 1));
    case Basis::dst2:
      return 2 * std::sin(pi * (j + 0.5L) * (k + 1) / n);
    case Basis::dst3:
      return j == n - 1 ? alternating : 2 * std::sin(pi * (j + 1) * (k + 0.5L) / n);
    default:
      return 2 * std::sin(pi * (j + 0.5L) * (k + 0.5L) / n);
  }
}

/// What SciPy's `orthogonalize` multiplies that weight by.
long double correction(Basis basis, std::size_t j, std::size_t k, std::size_t n) {
  const auto root_2_if = [](bool holds) { return holds ? std::sqrt(2.0L) : 1; };
  switch (basis) {
    case Basis::dct1:
      return root_2_if(j == 0 || j == n - 1) / root_2_if(k == 0 || k == n - 1);
    case Basis::dct2:
      return 1 / root_2_if(k == 0);
    case Basis::dct3:
      return root_2_if(j == 0);
    case Basis::dst2:
      return 1 / root_2_if(k == n - 1);
    case Basis::dst3:
      return root_2_if(j == n - 1);
    default:
      return 1;
  }
}

Line transformed(const Line& line, Basis basis, Scaling scaling) {
  const std::size_t n = line.size();
  Line roots(basis == Basis::fourier ? n : 0);
  for (std::size_t k = 0; k < roots.size(); ++k) roots[k] = matrix_entry(basis, scaling, 1, k, n);
  Line modes(n);
  for (std::size_t k = 0; k < n; ++k) {
    for (std::size_t j = 0; j < n; ++j) {
      modes[k] +=
          line[j] * (roots.empty() ? matrix_entry(basis, scaling, j, k, n) : roots[j * k % n]);
    }
  }
  return modes;
}

Formula sum_of_products(std::vector<std::vector<Line>> terms) {
  return [terms = std::move(terms)](const Extents& cell) {
    Exact sum = 0;
    for (const std::vector<Line>& lines : terms) {
      Exact product = 1;
      for (int a = 0; a < cell.size(); ++a) product *= lines[a][cell[a]];
      sum += product;
    }
    return sum;
  };
}

}  // namespace

Exact matrix_entry(Basis basis, Scaling scaling, std::size_t j, std::size_t k, std::size_t n) {
  return weight(basis, j, k, n) *
         (scaling == Scaling::orthonormal ? correction(basis, j, k, n) : 1);
}

Solution random_solution(const Extents& extents, const FftOptions& options, bool is_complex,
                         std::uint64_t seed) {
  constexpr int terms = 2;
  Dice dice(seed);
  const auto draw = [&] { return dice.between(-1'000'000, 1'000'000) / 999'983.0L; };
  std::vector<std::vector<Line>> field(terms);
  std::vector<std::vector<Line>> spectrum(terms);
  long double round_trip = 1;
  for (int a = 0; a < extents.size(); ++a) {
    const Basis basis = options.bases.empty() ? Basis::fourier : options.bases[a];
    const bool is_transformed =
        options.axes.empty() || std::count(options.axes.begin(), options.axes.end(), a) > 0;
    for (int t = 0; t < terms; ++t) {
      Line& line = field[t].emplace_back(extents[a]);
      for (Exact& value : line) value = {draw(), is_complex ? draw() : 0};
      spectrum[t].push_back(is_transformed ? transformed(line, basis, options.scaling) : line);
    }
    const long double n = extents[a] + (basis == Basis::dst1) - (basis == Basis::dct1);
    if (is_transformed) round_trip *= basis == Basis::fourier ? n : 2 * n;
  }
  return {sum_of_products(field), sum_of_products(spectrum), round_trip};
}

}  // namespace gridloom::testing
