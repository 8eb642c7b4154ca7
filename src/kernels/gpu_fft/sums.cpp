// The operations of kernels/fft/bases.cpp are run on sums in place of numbers.
#include "kernels/gpu_fft/sums.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "kernels/fft/pointwise.hpp"

namespace gridloom::kernels::gpu_fft {
namespace {

struct Number {
  Sum sum;

  friend Number operator+(Number a, const Number& b) {
    for (const auto& [index, weight] : b.sum) {
      const auto same = std::ranges::find(a.sum, index, &Sum::value_type::first);
      (same != a.sum.end() ? *same : a.sum.emplace_back(index, 0)).second += weight;
    }
    return a;
  }
  friend Number operator*(Number a, double factor) {
    if (factor == 0) a.sum.clear();
    for (auto& addend : a.sum) addend.second *= factor;
    return a;
  }
  friend Number operator-(const Number& a) { return a * -1.0; }
  friend Number operator-(const Number& a, const Number& b) { return a + -b; }
};

/// A buffer whose `places` each hold their own index.
std::vector<Number> unknowns(const std::vector<Place>& places, Place size) {
  std::vector<Number> buffer(size);
  for (std::uint32_t i = 0; i < places.size(); ++i) buffer[places[i]].sum = {{i, 1.0}};
  return buffer;
}

std::vector<Sum> take(std::vector<Number>& buffer, const std::vector<Place>& places) {
  std::vector<Sum> sums;
  sums.reserve(places.size());
  for (const Place place : places) sums.push_back(std::move(buffer[place].sum));
  return sums;
}

/// A DFT of which only the places are known.
std::shared_ptr<const Line<double>> dft_in_order(std::int64_t n) {
  std::vector<Place> places(checked_size(2 * n));
  std::iota(places.begin(), places.end(), 0);
  return std::make_shared<Line<double>>(Line<double>{places, places, {}, checked_size(2 * n)});
}

}  // namespace

Sums sums_for(const LineKind& kind) {
  const Line<double> line = plan_line<double>(dft_in_order, kind);
  Sums sums{.before = {}, .after = {}, .factor = line.factor};
  std::vector<Number> buffer = unknowns(line.in, line.size);
  const auto run = [&]<class Step>(const Step& operation) {
    if constexpr (std::is_same_v<Step, Repeat<double>>) {
      sums.before = take(buffer, operation.line->in);
      buffer = unknowns(operation.line->out, line.size);
    } else if constexpr (requires { apply(operation, buffer.data()); }) {
      apply(operation, buffer.data());
    }
  };
  for (const Operation<double>& operation : line.operations) std::visit(run, operation);
  sums.after = take(buffer, line.out);
  return sums;
}

}  // namespace gridloom::kernels::gpu_fft
