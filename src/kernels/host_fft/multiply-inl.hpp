// The middle of a convolution, on a buffer of vectors or on the numbers of one split line.
// vectors.cpp includes this once for each instruction set.

HWY_BEFORE_NAMESPACE();
namespace gridloom::kernels::host_fft::HWY_NAMESPACE {

template <class Real, class Number>
struct Math {
  static void drop_sign(Number& x) { x = x < Number{} ? -x : x; }
  static void invert(Number& x, const Number& least) {
    const auto vanishes = (x < Number{} ? -x : x) <= least;
    const Number inverse = Real{1} / (vanishes ? Number{} + Real{1} : x);  // It raises no trap.
    x = vanishes ? Number{} : inverse;
  }
};

/// The modes of lines in a buffer.
template <class Number>
struct Modes {
  Number* buffer;
  const Place* places;
  bool is_complex;

  [[nodiscard]] Complex<Number> load(std::size_t k) const {
    if (!is_complex) return {buffer[places[k]], Number{}};
    return {buffer[places[2 * k]], buffer[places[2 * k + 1]]};
  }
  void store(std::size_t k, const Complex<Number>& mode) const {
    buffer[places[is_complex ? 2 * k : k]] = mode.re;
    if (is_complex) buffer[places[2 * k + 1]] = mode.im;
  }
};

template <class Number, class Real>
Complex<Number> in_lanes(const std::array<Complex<Real>, most_lanes>& by_line, bool is_swapped) {
  constexpr int count = std::is_same_v<Number, Real> ? 1 : lanes<Real>;
  Real parts[2][count];
  for (int lane = 0; lane < count; ++lane) {
    parts[0][lane] = by_line[line_in(lane, count, is_swapped)].re;
    parts[1][lane] = by_line[line_in(lane, count, is_swapped)].im;
  }
  Complex<Number> all;
  hwy::CopyBytes<sizeof all>(parts, &all);
  return all;
}

/// Thomas's algorithm, with `shift` added to the diagonal. Each row waits for a division, which
/// leaves time to prefetch.
template <class Real, class Number>
void solve(std::span<const MatrixRow<Real>> rows, const Number& shift, const Modes<Number>& from,
           const Modes<Number>& to, Number* ratios, Prefetcher& prefetcher) {
  Pivots<Math<Real, Number>, Real, Number> pivots(shift);
  Complex<Number> last{};
  for (std::size_t j = 0; j < rows.size(); ++j) {
    const MatrixRow<Real> row = rows[j];
    pivots.eliminate(row);
    Number inverse = pivots.pivot;
    if (j + 1 < rows.size()) {
      inverse = Real{1} / inverse;
    } else {
      Math<Real, Number>::invert(inverse, pivots.error);
    }
    pivots.divide(row, inverse);
    last = times(from.load(j) - times(last, row.below), inverse);
    to.store(j, last);
    ratios[j] = inverse * row.above;
    prefetcher.advance(2);
  }
  for (std::size_t j = rows.size() - 1; j-- > 0;) {
    last = to.load(j) - times(last, ratios[j]);
    to.store(j, last);
  }
}

/// Takes the modes from the result of one line to the input of the other. The multiplier's values
/// are already in the spare part of `buffer`.
template <class Real, class Number>
HWY_FLATTEN HWY_NOINLINE void multiply(const Convolution<Real>& lines, const LaneTerms<Real>& terms,
                                       bool is_swapped, Number* buffer, Prefetcher& prefetcher) {
  using Ours = Math<Real, Number>;
  const Multiplier multiplier = *terms.multiplier;
  const Modes<Number> from{buffer, lines.forward->out.data(), lines.is_complex};
  const Modes<Number> values{buffer + lines.spare_at, lines.in_order.data(),
                             multiplier.has_complex_values};
  const Modes<Number> to{buffer + lines.backward_at, lines.backward->in.data(), lines.is_complex};
  const auto factor = in_lanes<Number>(terms.factor_by_line, is_swapped);
  const auto divisor = in_lanes<Number>(terms.divisor_by_line, is_swapped);
  const Complex<Real>* const factors = terms.factors;
  const Complex<Real>* const divisors = terms.divisors;

  const bool only_solves = multiplier.rows != nullptr && !multiplier.changes_modes();
  const std::size_t count = only_solves ? 0 : lines.modes;
  for (std::size_t k = 0; k < count; ++k) {
    Complex<Number> mode = from.load(k);
    if (multiplier.values != nullptr) {
      const Complex<Number> value = values.load(k);
      mode = values.is_complex ? mode * value : times(mode, value.re);
    }
    if (factors != nullptr) mode = mode * (factor * factors[k]);
    if (multiplier.divides()) {
      mode = quotient<Ours>(mode, {divisor.re + divisors[k].re, divisor.im + divisors[k].im},
                            multiplier.has_complex_divisors);
    }
    to.store(k, mode);
  }
  if (multiplier.rows == nullptr) return;
  solve<Real>({reinterpret_cast<const MatrixRow<Real>*>(multiplier.rows), lines.modes}, divisor.re,
              only_solves ? from : to, to, values.buffer, prefetcher);
}

}  // namespace gridloom::kernels::host_fft::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
