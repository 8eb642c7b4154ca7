// The transform of one line, as data: a list of operations on a buffer of vectors. Each lane holds
// another line, so no operation shuffles, and a line's bits do not depend on its neighbours.
#pragma once

#include <cstdint>
#include <memory>
#include <variant>
#include <vector>

#include "kernels/fft/butterfly.hpp"

namespace gridloom::kernels {

/// A real number's index in the buffer. A complex number takes an even place and the next.
using Place = std::uint32_t;

template <class Real>
struct Line;

/// One stage of a decimation in frequency, in place. Each of its blocks has `count` adjacent
/// butterflies, and butterfly j multiplies mode k by `twiddles[j * (radix - 1) + k - 1]`.
template <class Real>
struct Pass {
  int radix;
  Place count;
  Place stride;  ///< Between a butterfly's points.
  /// Where each starts. Those of a last pass are in the order of their lowest modes.
  std::vector<Place> blocks;
  std::vector<Complex<Real>> twiddles{};  ///< None if `count` is 1.
  /// For a prime above `largest_butterfly`: root j k at `(k - 1) * (radix / 2) + j - 1`.
  std::vector<Complex<Real>> roots{};
};

inline constexpr int largest_radix = 127;

template <class Factor>
struct Term {
  Place from;
  Place to;
  Factor factor;
};

/// Real numbers: `to = from * factor`.
template <class Real>
struct Scales {
  std::vector<Term<Real>> terms{};
};

/// Complex numbers: `to = from * factor`, or the conjugate of that.
template <class Real>
struct Products {
  bool conjugates = false;
  std::vector<Term<Complex<Real>>> terms{};
};

/// The step between the modes k and h - k of a complex line of h points, and those of the real line
/// of 2h points that it packs. With `a` at `from`, `b` the conjugate of `to`, and
/// `d = (a - b) * factor`, it leaves `b + d` at `from` and the conjugate of `a - d` at `to`.
template <class Real>
struct Pairs {
  std::vector<Term<Complex<Real>>> terms{};
};

struct Zeros {
  std::vector<Place> places{};
};

/// Runs another line's operations `count` times, with all its places moved.
template <class Real>
struct Repeat {
  std::shared_ptr<const Line<Real>> line;
  Place first = 0;
  Place count = 1;
  Place pitch = 0;
};

/// The DFT of a long line, seen as a matrix so that its own points fill the lanes. The columns are
/// transformed, twiddled and written as the rows of a second matrix. Its columns are transformed,
/// and written over the first.
template <class Real>
struct Split {
  std::shared_ptr<const Line<Real>> first;
  std::shared_ptr<const Line<Real>> second;
  Place first_pitch;  ///< Between the rows of the first matrix, which starts the buffer.
  Place second_pitch;
  Place second_matrix;
  Place vectors;  ///< Where the buffer of `first` and `second` starts.
  /// By group of columns, mode, real or imaginary part, and lane.
  std::vector<Real> twiddles{};
};

template <class Real>
using Operation = std::variant<Pass<Real>, Scales<Real>, Products<Real>, Pairs<Real>, Zeros,
                               Repeat<Real>, Split<Real>>;

template <class Real>
struct Line {
  /// Where each real number of the input belongs, and where each of the output ends up. Every
  /// reordering is done by these two.
  std::vector<Place> in{};
  std::vector<Place> out{};
  std::vector<Operation<Real>> operations{};
  Place size = 0;         ///< Of the buffer.
  double factor = 1;      ///< That the output must still be multiplied by.
  std::int64_t work = 0;  ///< The points of all butterflies, or an identity's cells.

  /// If the line is nothing but this DFT, truncated or not, its first and last passes may load and
  /// store it.
  const Line* plain_dft = nullptr;
  bool is_forward = true;
};

}  // namespace gridloom::kernels
