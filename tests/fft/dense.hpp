// An oracle for small arrays: every transform is a matrix along each axis, applied to the whole
// array.
#pragma once

#include <cstring>
#include <limits>

#include <gridloom/front_end.hpp>

#include "fft/oracle.hpp"
#include "geometry/boxes.hpp"
#include "schedule/fft_problem.hpp"
#include "support/dice.hpp"
#include "support/field.hpp"
#include "support/team.hpp"

namespace gridloom::testing {

/// A global array, with axis 0 fastest. A matrix has its rows along axis 0.
struct Whole {
  Whole(const Extents& all, const Formula& formula) : extents(all) {
    cells.resize(geometry::whole(extents).volume());
    for_each_cell(geometry::whole(extents), [&](const Extents& at) { (*this)[at] = formula(at); });
  }

  static Whole random(const Extents& extents, bool is_complex, Dice& dice) {
    const auto draw = [&] { return dice.between(-64, 64) / 64.0L; };
    return {extents, [&](const Extents& /*at*/) { return Exact{draw(), is_complex ? draw() : 0}; }};
  }

  [[nodiscard]] std::int64_t index(const Extents& at) const {
    std::int64_t sum = 0;
    for (int a = extents.size(); a-- > 0;) sum = sum * extents[a] + at[a];
    return sum;
  }
  Exact& operator[](const Extents& at) { return cells[index(at)]; }
  Exact operator[](const Extents& at) const { return cells[index(at)]; }

  [[nodiscard]] Whole times(const Whole& matrix, int axis) const {
    Extents result = extents;
    result[axis] = matrix.extents[0];
    return {result, [&](Extents at) {
              const std::int64_t row = std::exchange(at[axis], 0);
              const std::int64_t first = index(at);
              at[axis] = 1;
              const std::int64_t stride = index(at) - first;
              Exact sum = 0;
              for (std::int64_t j = 0; j < extents[axis]; ++j) {
                sum += matrix.cells[row + j * result[axis]] * cells[first + j * stride];
              }
              return sum;
            }};
  }

  Extents extents;
  std::vector<Exact> cells;
};

/// What an FFT with these options must compute.
class DenseFft {
 public:
  DenseFft(const Extents& extents, bool is_complex, const FftOptions& options)
      : is_complex_(is_complex) {
    for (int a = 0; a < extents.size(); ++a) {
      if (options.axes.empty() || schedule::contains(options.axes, a)) {
        add_axis(a, extents[a], options);
      }
    }
  }

  [[nodiscard]] Whole forward(const Whole& field) const { return apply(&Axis::forward, field); }
  [[nodiscard]] Whole backward(const Whole& modes) const {
    return as_field(apply(&Axis::backward, modes));
  }
  [[nodiscard]] Whole forward_adjoint(const Whole& modes) const {
    return as_field(apply(&Axis::forward, modes, true));
  }
  [[nodiscard]] Whole backward_adjoint(const Whole& field) const {
    return apply(&Axis::backward, field, true);
  }

 private:
  struct Axis {
    int number;
    Whole forward;
    Whole backward;
  };

  void add_axis(int axis, std::int64_t n, const FftOptions& options) {
    const Basis basis = options.bases.empty() ? Basis::fourier : options.bases[axis];
    const bool is_fourier = basis == Basis::fourier;
    const bool is_real = axis == options.real_axis;
    const std::int64_t kept = options.modes.empty() ? n : options.modes[axis];
    const long double length =
        is_fourier ? n : 2 * (n + (basis == Basis::dst1 ? 1 : 0) - (basis == Basis::dct1 ? 1 : 0));
    const auto scale = [&](Scaling dividing) -> long double {
      if (options.scaling == Scaling::symmetric || options.scaling == Scaling::orthonormal) {
        return 1 / std::sqrt(length);
      }
      return options.scaling == dividing ? 1 / length : 1;
    };
    const auto entry = [&](Basis of, std::int64_t j, std::int64_t k) {
      return matrix_entry(of, options.scaling, j, k, n);
    };
    const auto fourier = [&](std::int64_t j, std::int64_t k) -> Exact {
      if (2 * k == kept && kept < n) return 0;
      return entry(basis, j, 2 * k > kept ? k + n - kept : k);
    };
    const auto there = [&](const Extents& at) {
      return scale(Scaling::forward) *
             (is_fourier ? fourier(at[1], at[0]) : entry(basis, at[1], at[0]));
    };
    const auto back = [&](const Extents& at) {
      const long double images = is_real && at[1] > 0 && 2 * at[1] != n ? 2 : 1;
      return scale(Scaling::backward) * (is_fourier
                                             ? images * std::conj(fourier(at[0], at[1]))
                                             : entry(schedule::inverse_of(basis), at[1], at[0]));
    };
    const std::int64_t modes = is_real ? kept / 2 + 1 : kept;
    axes_.push_back({axis, {{modes, n}, there}, {{n, modes}, back}});
  }

  [[nodiscard]] Whole apply(Whole Axis::*which, Whole array, bool is_adjoint = false) const {
    for (const Axis& axis : axes_) {
      const Whole& matrix = axis.*which;
      const auto turned = [&](const Extents& at) { return std::conj(matrix[{at[1], at[0]}]); };
      array = array.times(
          is_adjoint ? Whole({matrix.extents[1], matrix.extents[0]}, turned) : matrix, axis.number);
    }
    return array;
  }

  [[nodiscard]] Whole as_field(Whole array) const {
    for (Exact& cell : array.cells) cell.imag(is_complex_ ? cell.imag() : 0);
    return array;
  }

  bool is_complex_;
  std::vector<Axis> axes_;
};

/// A rank's part of a Whole, between guards. All that it does not own is poisoned.
class Part {
 public:
  /// Collective.
  Part(const Context& context, Layout layout, int real_bytes, bool is_complex,
       Kind kind = Kind::array)
      : layout_(std::move(layout)),
        memory_(context.memory()),
        real_bytes_(real_bytes),
        bytes_(real_bytes * (is_complex ? 2 : 1)),
        field_(context, layout_.size() * bytes_, kind) {
    field_.poison();
    field_.upload();
  }

  [[nodiscard]] detail::Numbers numbers() const {
    return {{field_.bytes().data(), static_cast<std::size_t>(layout_.size())},
            real_bytes_,
            bytes_ > real_bytes_};
  }

  void fill(const Whole& whole) {
    for_each_cell(layout_.box(), [&](const Extents& at) {
      const std::complex<float> narrow(whole[at]);
      const std::complex<double> wide(whole[at]);
      std::memcpy(&field_.model()[layout_.index(at) * bytes_],
                  real_bytes_ == 4 ? static_cast<const void*>(&narrow) : &wide, bytes_);
    });
    field_.upload();
  }

  /// Its owned cells must be close to `whole`, and all else as it was. `least` bounds the size of
  /// what was summed for them, if that may be more than their own.
  [[nodiscard]] ::testing::AssertionResult holds(const Whole& whole, long double least = 0) {
    std::vector<std::byte> actual(field_.bytes().size());
    transfer(memory_, actual.data(), field_.bytes().data(), actual.size());
    for (const Exact& cell : whole.cells) least = std::max(least, std::abs(cell));
    const long double limit = least * (real_bytes_ == 4 ? 2e-5 : 4e-14);
    std::string wrong;
    for_each_cell(layout_.box(), [&](const Extents& at) {
      const std::int64_t place = layout_.index(at) * bytes_;
      std::complex<float> narrow;
      std::complex<double> wide;
      std::memcpy(real_bytes_ == 4 ? static_cast<void*>(&narrow) : &wide, &actual[place], bytes_);
      std::memcpy(&field_.model()[place], &actual[place], bytes_);
      const Exact found = real_bytes_ == 4 ? Exact(narrow) : Exact(wide);
      if (!(std::abs(found - whole[at]) <= limit) && wrong.empty()) {
        wrong = ::testing::PrintToString(std::tuple(at, found, "instead of", whole[at]));
      }
    });
    if (wrong.empty()) wrong = field_.difference();
    return wrong.empty() ? ::testing::AssertionSuccess() : ::testing::AssertionFailure() << wrong;
  }

 private:
  Layout layout_;
  Memory memory_;
  int real_bytes_;
  std::int64_t bytes_;
  Field field_;
};

}  // namespace gridloom::testing
