// What the vector code needs for the middle step of a convolution.
#pragma once

#include <numeric>

#include "geometry/boxes.hpp"
#include "kernels/fft/passes.hpp"
#include "kernels/host_fft/vectors.hpp"
#include "support/integer.hpp"

namespace gridloom::kernels::host_fft {

template <class Real>
Convolution<Real> plan_convolution(const Line<Real>& forward, const Line<Real>& backward,
                                   bool is_complex) {
  const auto aligned = [](std::int64_t places) { return round_up(places, 128 / sizeof(Real)); };
  const std::int64_t spare_at = aligned(forward.size) + aligned(backward.size);
  std::vector<Place> in_order(forward.out.size());
  std::iota(in_order.begin(), in_order.end(), 0);
  return {.forward = &forward,
          .backward = &backward,
          .is_complex = is_complex,
          .modes = forward.out.size() / (is_complex ? 2 : 1),
          .backward_at = checked_size(aligned(forward.size)),
          .spare_at = checked_size(spare_at),
          .size = checked_size(spare_at + std::ssize(forward.out)),
          .in_order = std::move(in_order)};
}

/// Finds a multiplier's numbers for the lines in a vector's lanes.
template <class Real>
class TermFinder {
 public:
  TermFinder(const schedule::FftProblem& problem, const schedule::Step& step)
      : modes_(multiplied_modes(problem, step)),
        axis_(step.arithmetic.axes[0]),
        values_(problem.convolution->spectrum.view(modes_)) {}

  /// For the lines of `strip` from number `first` on, which are counted in `order`.
  [[nodiscard]] LaneTerms<Real> find(const Multiplier& multiplier, const Box& strip,
                                     const Order& order, std::int64_t first, int lanes) const {
    const int parts = multiplier.has_complex_values ? 2 : 1;
    LaneTerms<Real> terms{
        .multiplier = &multiplier,
        .factors = along(axis_, multiplier.factors),
        .divisors = along(axis_, multiplier.divisors),
        .values = {reinterpret_cast<Real*>(const_cast<std::byte*>(multiplier.values)),
                   {},
                   values_.strides[axis_] * parts,
                   parts,
                   true}};
    for (int lane = 0; lane < lanes; ++lane) {
      Complex<Real> factor{1, 0};
      Complex<Real> divisor{0, 0};
      std::int64_t offset = values_.offset;
      std::int64_t line = std::min(first + lane, strip.volume() - 1);
      for (const int a : order) {
        if (a == axis_) continue;
        const std::int64_t at = strip.lo[a] - modes_.lo[a] + line % strip.extent(a);
        line /= strip.extent(a);
        offset += at * values_.strides[a];
        if (multiplier.factors != nullptr) factor = factor * along(a, multiplier.factors)[at];
        if (multiplier.divisors != nullptr) divisor = divisor + along(a, multiplier.divisors)[at];
      }
      terms.factor_by_line[lane] = factor;
      terms.divisor_by_line[lane] = divisor;
      terms.values.starts[lane] = offset * parts;
      terms.values.are_adjacent &= offset * parts == terms.values.starts[0] + lane * parts;
    }
    return terms;
  }

  /// Fetches the values for `lines` into the cache, all at once: the prefetcher that works between
  /// butterflies is busy with the lines themselves.
  void prefetch_values(const Multiplier& multiplier, const Box& lines) const {
    if (multiplier.values == nullptr) return;
    Extents extents = lines.extents();
    extents[axis_] = modes_.extent(axis_);
    const geometry::View view = values_.at(geometry::negated(modes_.lo)).at(lines.lo);
    const std::int64_t bytes = sizeof(Real) * (multiplier.has_complex_values ? 2 : 1);
    Prefetcher at_once;
    at_once.start(reduce({extents, view, view, bytes}), multiplier.values, 0);
    at_once.advance(1);
  }

 private:
  [[nodiscard]] const Complex<Real>* along(int axis, const std::byte* terms) const {
    if (terms == nullptr) return nullptr;
    return reinterpret_cast<const Complex<Real>*>(terms) + first_term(modes_, axis);
  }

  Box modes_;
  int axis_;
  geometry::View values_;
};

}  // namespace gridloom::kernels::host_fft
