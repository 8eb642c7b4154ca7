#include "kernels/fft/bases.hpp"

#include <algorithm>
#include <limits>
#include <numbers>
#include <numeric>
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

  /// Multiplies the end points that `basis` reads by `weight`, and divides those that it yields.
  static void weigh_ends(Line<Real>& line, Basis basis, Real weight) {
    const auto weights = [](const std::vector<Place>& modes, Basis of, Real factor) {
      const schedule::Ends ends = schedule::weighted_ends(of);
      Scales<Real> scales;
      if (ends.first) scales.terms.push_back({modes.front(), modes.front(), factor});
      if (ends.last) scales.terms.push_back({modes.back(), modes.back(), factor});
      return scales;
    };
    prepend(line, weights(line.in, schedule::inverse_of(basis), weight));
    append(line, weights(line.out, basis, 1 / weight));
  }

  /// The adjoints of a real line count each mode twice that stands for its mirror image too.
  static void weigh_mirrored_modes(Line<Real>& line, const LineKind& kind) {
    const std::vector<Place>& modes = kind.is_forward ? line.out : line.in;
    const Real weight = kind.is_forward ? 0.5 : 2;
    Scales<Real> own_images{{{modes[0], modes[0], weight}}};
    if (kind.length % 2 == 0) {
      own_images.terms.push_back({modes[kind.length], modes[kind.length], weight});
    }
    (kind.is_forward ? append : prepend)(line, std::move(own_images));
    line.factor /= weight;
  }

  /// Leaves the dropped modes out of the line's output, or takes them as 0 in its input.
  static void truncate(Line<Real>& line, const LineKind& kind) {
    if (kind.dropped == 0) return;
    const KeptModes kept = kept_modes(kind);
    std::vector<Place>& modes = kind.is_forward ? line.out : line.in;
    std::vector<Place> cells;
    Zeros zeros;
    for (std::uint32_t i = 0; i < modes.size(); ++i) {
      const std::uint32_t k = kind.basis == Basis::fourier ? i / 2 : i;
      if (kept.has_cell(k)) cells.push_back(modes[i]);
      if (!kept.keeps(k) && (kept.has_cell(k) || !kind.is_forward)) {
        zeros.places.push_back(modes[i]);
      }
    }
    modes = std::move(cells);
    (kind.is_forward ? append : prepend)(line, std::move(zeros));
  }

  /// Applies `real` to the real and to the imaginary parts of a complex line.
  static Line<Real> on_both_parts(Line<Real> real) {
    const Place pitch = round_up(real.size, 128 / sizeof(Real));
    Line<Real> line{.size = checked_size(2 * std::int64_t{pitch}),
                    .factor = real.factor,
                    .work = 2 * real.work};
    for (const Place place : real.in) line.in.insert(line.in.end(), {place, place + pitch});
    for (const Place place : real.out) line.out.insert(line.out.end(), {place, place + pitch});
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

KeptModes kept_modes(const LineKind& kind) {
  if (kind.dropped == 0) return {};
  const auto dropped = static_cast<std::uint32_t>(kind.dropped);
  const auto cells = static_cast<std::uint32_t>(kind.length) - dropped;
  if (kind.basis != Basis::fourier) return {cells, cells};
  const bool is_real = kind.reads_complex != kind.yields_complex;
  return {(cells + 1) / 2, cells / 2 + 1, is_real ? KeptModes::none : cells / 2 + 1 + dropped,
          dropped};
}

template <class Real>
Line<Real> plan_line(const DftOf<Real>& dft_of, const LineKind& kind) {
  Bases<Real> bases(dft_of);
  Line<Real> line;
  if (kind.is_identity) {
    line.size = checked_size(kind.length * (kind.reads_complex ? 2 : 1));
    line.in.resize(line.size);
    std::iota(line.in.begin(), line.in.end(), 0);
    line.out = line.in;
    line.work = kind.length;
    return line;
  }
  if (kind.basis != Basis::fourier) {
    const Basis basis = kind.is_forward ? kind.basis : schedule::inverse_of(kind.basis);
    line = bases.trigonometric(basis, kind.length);
    if (kind.is_orthonormal || kind.is_adjoint) {
      bases.weigh_ends(line, basis, kind.is_orthonormal ? std::numbers::sqrt2_v<Real> : 2);
    }
    bases.truncate(line, kind);
    return kind.reads_complex ? bases.on_both_parts(std::move(line)) : std::move(line);
  }
  if (kind.reads_complex && kind.yields_complex) {
    line = bases.complex(kind.length, kind.is_forward);
    if (!kind.is_reproducible) line.plain_dft = dft_of(kind.length).get();
    line.is_forward = kind.is_forward;
  } else {
    line = kind.is_forward ? bases.from_real(kind.length) : bases.to_real(kind.length);
    if (kind.is_adjoint) bases.weigh_mirrored_modes(line, kind);
  }
  bases.truncate(line, kind);
  return line;
}

template Line<float> plan_line(const DftOf<float>&, const LineKind&);
template Line<double> plan_line(const DftOf<double>&, const LineKind&);

}  // namespace gridloom::kernels
