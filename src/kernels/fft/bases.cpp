#include "kernels/fft/bases.hpp"

#include <algorithm>
#include <limits>
#include <numbers>
#include <utility>

#include "kernels/fft/roots.hpp"
#include "schedule/fft_problem.hpp"
#include "support/fail.hpp"
#include "support/integer.hpp"

namespace gridloom::kernels {
namespace {

/// Each method starts from a simpler line, and adds what comes before and after that.
template <class Real>
class Bases {
 public:
  explicit Bases(const DftOf<Real>& dft_of) : dft_of_(dft_of) {}

  /// The backward DFT is the forward one, with mode k in the place of mode n - k.
  Line<Real> complex(std::int64_t n, bool is_forward) {
    const auto dft = dft_of_(n);
    Line<Real> line{dft->in, dft->out, {Repeat<Real>{dft}}, dft->size, 1, dft->work};
    for (std::int64_t k = 1; !is_forward && k < n - k; ++k) {
      std::swap_ranges(&line.out[2 * k], &line.out[2 * k] + 2, &line.out[2 * (n - k)]);
    }
    return line;
  }

  /// An even line is packed into a complex one of half the length.
  Line<Real> from_real(std::int64_t n) {
    Line<Real> line = complex(n % 2 == 0 ? n / 2 : n, true);
    if (n % 2 == 0) {
      const Place last = add_mode(line, line.out);
      append(line, Scales<Real>{{{line.out[0], last, 1}, {line.out[1], last + 1, 1}}});
      append(line, pairs(line.out, true));
    } else {
      prepend(line, Zeros{parts(line.in, 1)});
      line.in = parts(line.in, 0);
      line.out.resize(n + 1);
      append(line, Zeros{{line.out[1]}});
    }
    return line;
  }

  Line<Real> to_real(std::int64_t n) {
    Line<Real> line = complex(n % 2 == 0 ? n / 2 : n, false);
    if (n % 2 == 0) {
      const Place last = add_mode(line, line.in);
      prepend(line, pairs(line.in, false));
      prepend(line, Zeros{{line.in[1], last + 1}});
      line.factor = 2;
    } else {
      Products<Real> mirror{.conjugates = true};
      for (std::int64_t k = 1; k <= n / 2; ++k) {
        mirror.terms.push_back({line.in[2 * k], line.in[2 * (n - k)], {1, 0}});
      }
      prepend(line, std::move(mirror));
      prepend(line, Zeros{{line.in[1]}});
      line.in.resize(n + 1);
      line.out = parts(line.out, 0);
    }
    return line;
  }

  /// The sines of types 2 to 4 are cosines, with one side reversed and signs alternating on the
  /// other.
  Line<Real> trigonometric(Basis basis, std::int64_t n) {
    if (basis == Basis::dct1) return dct1(n);
    if (basis == Basis::dst1) return dst1(n);
    Line<Real> line = basis == Basis::dct2 || basis == Basis::dst2   ? dct2(n)
                      : basis == Basis::dct3 || basis == Basis::dst3 ? dct3(n)
                      : n % 2 == 0                                   ? even_dct4(n)
                                                                     : odd_dct4(n);
    if (basis == Basis::dst2) {
      prepend(line, negation(parts(line.in, 1)));
      std::ranges::reverse(line.out);
    } else if (basis == Basis::dst3 || basis == Basis::dst4) {
      std::ranges::reverse(line.in);
      append(line, negation(parts(line.out, 1)));
    }
    return line;
  }

  static void make_orthonormal(Line<Real>& line, Basis basis) {
    const auto weights = [](const std::vector<Place>& modes, Basis of, Real factor) {
      const schedule::Ends ends = schedule::weighted_ends(of);
      Scales<Real> scales;
      if (ends.first) scales.terms.push_back({modes.front(), modes.front(), factor});
      if (ends.last) scales.terms.push_back({modes.back(), modes.back(), factor});
      return scales;
    };
    prepend(line, weights(line.in, schedule::inverse_of(basis), root_of_2));
    append(line, weights(line.out, basis, root_of_2 / 2));
  }

  /// Applies `real` to the real and to the imaginary parts of a complex line.
  static Line<Real> on_both_parts(Line<Real> real) {
    const Place pitch = round_up(real.size, 128 / sizeof(Real));
    Line<Real> line{.size = checked_size(2 * std::int64_t{pitch}),
                    .factor = real.factor,
                    .work = 2 * real.work};
    for (std::size_t j = 0; j < real.in.size(); ++j) {
      line.in.insert(line.in.end(), {real.in[j], real.in[j] + pitch});
      line.out.insert(line.out.end(), {real.out[j], real.out[j] + pitch});
    }
    append(line, Repeat<Real>{std::make_shared<Line<Real>>(std::move(real)), 0, 2, pitch});
    return line;
  }

 private:
  static constexpr Real root_of_2 = std::numbers::sqrt2_v<Real>;

  static void prepend(Line<Real>& line, Operation<Real> operation) {
    line.operations.insert(line.operations.begin(), std::move(operation));
  }
  static void append(Line<Real>& line, Operation<Real> operation) {
    line.operations.push_back(std::move(operation));
  }

  /// Every other place, from `first` on.
  static std::vector<Place> parts(const std::vector<Place>& places, std::size_t first) {
    std::vector<Place> kept;
    for (std::size_t i = first; i < places.size(); i += 2) kept.push_back(places[i]);
    return kept;
  }

  /// Makes room for one more complex number on that `side`.
  static Place add_mode(Line<Real>& line, std::vector<Place>& side) {
    side.insert(side.end(), {line.size, line.size + 1});
    return std::exchange(line.size, line.size + 2);
  }

  static Scales<Real> negation(const std::vector<Place>& places) {
    Scales<Real> scales;
    for (const Place place : places) scales.terms.push_back({place, place, -1});
    return scales;
  }

  static Pairs<Real> pairs(const std::vector<Place>& modes, bool is_forward) {
    const std::int64_t half = std::ssize(modes) / 2 - 1;
    const Roots roots(2 * half);
    Pairs<Real> all;
    for (std::int64_t k = 0; k <= half / 2; ++k) {
      const Exact factor = scaled(Exact{1, 0} + times_minus_i(roots(k)), 0.5L);
      all.terms.push_back({modes[2 * k], modes[2 * (half - k)],
                           rounded<Real>(is_forward ? factor : conjugate(factor))});
    }
    return all;
  }

  /// Makhoul's order: the even cells rising, and then the odd ones falling.
  static std::vector<Place> folded(const std::vector<Place>& points) {
    const std::size_t n = points.size();
    std::vector<Place> cells(n);
    for (std::size_t j = 0; j < n; ++j) cells[j] = points[j % 2 == 0 ? j / 2 : n - 1 - j / 2];
    return cells;
  }

  /// Between the Fourier modes of a folded line and its cosine modes k and n - k, either way.
  static Products<Real> quarter_shift(const std::vector<Place>& modes, std::int64_t n) {
    const Roots roots(4 * n);
    Products<Real> shift{.conjugates = true};
    for (std::int64_t k = 1; k < n - k; ++k) {
      shift.terms.push_back({modes[2 * k], modes[2 * k], rounded<Real>(roots(k))});
    }
    return shift;
  }

  static std::vector<Place> cosine_modes(const std::vector<Place>& modes, std::int64_t n) {
    std::vector<Place> places(n);
    for (std::int64_t k = 0; k < n; ++k) {
      places[k] = 2 * k <= n ? modes[2 * k] : modes[2 * (n - k) + 1];
    }
    return places;
  }

  Line<Real> dct2(std::int64_t n) {
    Line<Real> line = from_real(n);
    append(line, quarter_shift(line.out, n));
    if (n % 2 == 0) append(line, Scales<Real>{{{line.out[n], line.out[n], root_of_2 / 2}}});
    line.in = folded(line.in);
    line.out = cosine_modes(line.out, n);
    line.factor = 2;
    return line;
  }

  Line<Real> dct3(std::int64_t n) {
    Line<Real> line = to_real(n);
    prepend(line, quarter_shift(line.in, n));
    if (n % 2 == 0) prepend(line, Scales<Real>{{{line.in[n], line.in[n], root_of_2}}});
    line.in = cosine_modes(line.in, n);
    line.out = folded(line.out);
    return line;
  }

  /// Cell 2j and cell n - 1 - 2j make one complex point, and so do the modes.
  Line<Real> even_dct4(std::int64_t n) {
    Line<Real> line = complex(n / 2, true);
    const Roots roots(8 * n);
    Products<Real> before;
    Products<Real> after{.conjugates = true};
    for (std::int64_t j = 0; j < n; j += 2) {
      before.terms.push_back({line.in[j], line.in[j], rounded<Real>(roots(2 * j + 1))});
      after.terms.push_back({line.out[j], line.out[j], rounded<Real>(roots(2 * j))});
    }
    prepend(line, std::move(before));
    append(line, std::move(after));
    for (std::int64_t j = 1; j < n - j; j += 2) {
      std::swap(line.in[j], line.in[n - j]);
      std::swap(line.out[j], line.out[n - j]);
    }
    line.factor = 2;
    return line;
  }

  /// The real part of a DFT of the folded line, with both sides shifted and the odd cells negated.
  Line<Real> odd_dct4(std::int64_t n) {
    Line<Real> line = complex(n, true);
    const Roots roots(8 * n);
    Products<Real> before;
    Products<Real> after;
    for (std::int64_t j = 0; j < n; ++j) {
      const Exact shift = scaled(roots(4 * j), 2 * j < n ? 1.0L : -1.0L);
      before.terms.push_back({line.in[2 * j], line.in[2 * j], rounded<Real>(shift)});
      after.terms.push_back({line.out[2 * j], line.out[2 * j], rounded<Real>(roots(2 * j + 1))});
    }
    prepend(line, std::move(before));
    prepend(line, Zeros{parts(line.in, 1)});
    append(line, std::move(after));
    line.in = folded(parts(line.in, 0));
    line.out = parts(line.out, 0);
    line.factor = 2;
    return line;
  }

  /// The real parts of the modes of the line's even extension.
  Line<Real> dct1(std::int64_t n) {
    const std::int64_t period = 2 * (n - 1);
    Line<Real> line = from_real(period);
    Scales<Real> mirror;
    for (std::int64_t j = 1; j < n - 1; ++j) {
      mirror.terms.push_back({line.in[j], line.in[period - j], 1});
    }
    prepend(line, std::move(mirror));
    line.in.resize(n);
    line.out = parts(line.out, 0);
    return line;
  }

  /// Minus the imaginary parts of the modes of the line's odd extension.
  Line<Real> dst1(std::int64_t n) {
    const std::int64_t period = 2 * (n + 1);
    Line<Real> line = from_real(period);
    Scales<Real> mirror;
    for (std::int64_t j = 1; j <= n; ++j) {
      mirror.terms.push_back({line.in[j], line.in[period - j], -1});
    }
    prepend(line, std::move(mirror));
    prepend(line, Zeros{{line.in[0], line.in[n + 1]}});
    line.in = {line.in.begin() + 1, line.in.begin() + 1 + n};
    line.out = parts(line.out, 3);
    line.out.pop_back();
    line.factor = -1;
    return line;
  }

  const DftOf<Real>& dft_of_;
};

}  // namespace

Place checked_size(std::int64_t size) {
  if (size > std::numeric_limits<Place>::max()) {
    fail(ErrorKind::unsupported,
         "an axis is too long: the host transforms any of up to 2^26 cells, "
         "and Fourier axes of up to 2^29 with small prime factors");
  }
  return size;
}

template <class Real>
Line<Real> plan_line(const DftOf<Real>& dft_of, const LineKind& kind) {
  Bases<Real> bases(dft_of);
  if (kind.basis == Basis::fourier) {
    if (!kind.reads_complex) return bases.from_real(kind.length);
    if (!kind.yields_complex) return bases.to_real(kind.length);
    Line<Real> line = bases.complex(kind.length, kind.is_forward);
    if (!kind.is_reproducible) line.plain_dft = dft_of(kind.length).get();
    line.is_forward = kind.is_forward;
    return line;
  }
  const Basis basis = kind.is_forward ? kind.basis : schedule::inverse_of(kind.basis);
  Line<Real> line = bases.trigonometric(basis, kind.length);
  if (kind.is_orthonormal) bases.make_orthonormal(line, basis);
  return kind.reads_complex ? bases.on_both_parts(std::move(line)) : std::move(line);
}

template Line<float> plan_line(const DftOf<float>&, const LineKind&);
template Line<double> plan_line(const DftOf<double>&, const LineKind&);

}  // namespace gridloom::kernels
