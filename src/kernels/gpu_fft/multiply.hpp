// Device code: the middle of a convolution.
#pragma once

#include <cmath>
#include <cstdint>
#include <kernel_dialect.hpp>

#include "kernels/fft/division.hpp"
#include "kernels/gpu_fft/lines.hpp"

namespace gridloom::kernels::gpu_fft {

template <class Real>
struct Math {
  static GRIDLOOM_DEVICE void drop_sign(Real& x) { x = std::fabs(x); }
  static GRIDLOOM_DEVICE void invert(Real& x, Real least) { x = std::fabs(x) <= least ? 0 : 1 / x; }
};

/// The multiplier along one line of a tile.
template <class Real>
class LineMultiplier {
 public:
  GRIDLOOM_DEVICE LineMultiplier(const Work<Real>& work, const TileLine<Real>& line)
      : product_(work.pass.product),
        values_(reinterpret_cast<const Real*>(product_.multiplier.values)),
        axis_(work.pass.axis) {
    std::int64_t offset = product_.value_offset;
    GRIDLOOM_NO_UNROLL
    for (int a = 0; a < product_.end_axis; ++a) {
      const std::uint32_t at = work.tile.corner[a] + (a == work.pass.bands[0] ? line.first : 0) +
                               (a == work.pass.bands[1] ? line.second : 0);
      if (a < product_.first_axis) part_ = at;
      if (a < product_.first_axis || a == axis_) continue;
      offset += at * product_.value_strides[a];
      if (multiplier().factors != nullptr) factor_ = factor_ * term(multiplier().factors, a, at);
      if (multiplier().divisors != nullptr)
        divisor_ = divisor_ + term(multiplier().divisors, a, at);
    }
    if (values_ != nullptr) values_ += multiplier().has_complex_values ? 2 * offset : offset;
  }

  /// Whether the line holds the real parts of complex cells, 0, or their imaginary parts, 1.
  [[nodiscard]] GRIDLOOM_DEVICE std::uint32_t part() const { return part_; }
  [[nodiscard]] GRIDLOOM_DEVICE Real shift() const { return divisor_.re; }

  /// Multiplies `modes[r]` as cell `cell_of(r)`. One kind of term is done for all before the next,
  /// so that their loads are in flight together.
  template <int count, class CellOf>
  GRIDLOOM_DEVICE void apply(Complex<Real>* modes, const CellOf& cell_of) const {
    const std::int64_t stride = product_.value_strides[axis_];
    if (values_ != nullptr && multiplier().has_complex_values) {
      GRIDLOOM_UNROLL
      for (int r = 0; r < count; ++r) {
        const Real* value = values_ + 2 * stride * cell_of(r);
        modes[r] = modes[r] * Complex<Real>{value[0], value[1]};
      }
    } else if (values_ != nullptr) {
      GRIDLOOM_UNROLL
      for (int r = 0; r < count; ++r) modes[r] = scaled(modes[r], values_[stride * cell_of(r)]);
    }
    if (multiplier().factors != nullptr) {
      GRIDLOOM_UNROLL
      for (int r = 0; r < count; ++r) {
        modes[r] = modes[r] * (factor_ * term(multiplier().factors, axis_, cell_of(r)));
      }
    }
    if (!multiplier().divides()) return;
    Complex<Real> divisors[count];
    GRIDLOOM_UNROLL
    for (int r = 0; r < count; ++r) divisors[r] = term(multiplier().divisors, axis_, cell_of(r));
    GRIDLOOM_UNROLL
    for (int r = 0; r < count; ++r) {
      modes[r] =
          quotient<Math<Real>>(modes[r], divisor_ + divisors[r], multiplier().has_complex_divisors);
    }
  }

 private:
  [[nodiscard]] GRIDLOOM_DEVICE const Multiplier& multiplier() const { return product_.multiplier; }
  [[nodiscard]] GRIDLOOM_DEVICE Complex<Real> term(const std::byte* terms, int axis,
                                                   std::uint32_t at) const {
    return value_of(reinterpret_cast<const Point<Real>*>(terms)[product_.first_terms[axis] + at]);
  }

  const Product& product_;
  const Real* values_;
  int axis_;
  std::uint32_t part_ = 0;
  Complex<Real> factor_{1, 0};
  Complex<Real> divisor_{0, 0};
};

/// A Stage::product. It leaves the conjugates, whose forward DFT is the conjugate of the result.
template <class Real>
GRIDLOOM_DEVICE void multiply_tile(const Work<Real>& work, const Stage& stage) {
  constexpr int count = Stage::products_at_once;
  const Pass& pass = work.pass;
  const KeptModes kept = pass.kept;
  const std::uint32_t apart = (pass.points + count - 1) / count;
  each_item(work, stage.spread, [&](const TileLine<Real>& line, std::uint32_t u) {
    const LineMultiplier<Real> multiplier(work, line);
    const std::uint32_t* const places = stage.butterflies.in(work.tile.tables[Table::of_stages]);
    GRIDLOOM_NO_UNROLL
    for (; u < apart; u += stage.spread.per_line.value) {
      // The spare modes at the end repeat their first, which is the same thread's.
      const auto mode = [&](int r) { return u + r * apart < pass.points ? u + r * apart : u; };
      Point<Real>* points[count];
      Complex<Real> modes[count];
      GRIDLOOM_UNROLL
      for (int r = 0; r < count; ++r) {
        points[r] = line.points + places[mode(r)];
        modes[r] = value_of(*points[r]);
      }
      multiplier.template apply<count>(modes, [&](int r) { return kept.cell_or_first(mode(r)); });
      GRIDLOOM_UNROLL
      for (int r = 0; r < count; ++r) {
        *points[r] = point_of(if_kept(kept, mode(r), conjugate(modes[r])));
      }
    }
  });
}

}  // namespace gridloom::kernels::gpu_fft
