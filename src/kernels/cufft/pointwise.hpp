// The kernel for what the vendor's FFT library lacks: scaling, and the steps that turn a Fourier
// transform into a cosine or sine one (Makhoul, 1980).
#pragma once

#include <cstddef>
#include <cstdint>

#include <gridloom/axes.hpp>
#include <gridloom/stream.hpp>

namespace gridloom::kernels::cufft {

/// A block of real numbers as lines along one axis. A complex number is two of them.
struct Lines {
  std::int64_t length = 1;
  std::int64_t stride = 1;
  std::int64_t count = 1;
  /// The loops that find a line, fastest first.
  int depth = 0;
  std::int64_t extents[max_axes] = {};
  std::int64_t strides[max_axes] = {};
};

/// Two real lines make one complex line of `packed`, which a Fourier transform keeps apart.
struct Pointwise {
  enum Step {
    scale,    ///< Multiplies the lines by `factor`.
    fold,     ///< Type 2, before: packs the even cells rising, and then the odd ones falling.
    twist,    ///< Type 2, after.
    untwist,  ///< Type 3, before.
    unfold,   ///< Type 3, after.
  };

  Step step = scale;
  int real_bytes = 0;
  /// A sine is the cosine with its cells' signs alternating and its modes in reverse.
  bool is_sine = false;
  double factor = 1;
  Lines lines;
  std::byte* data = nullptr;
  std::byte* packed = nullptr;
  /// exp(-i pi k / 2n) for each k.
  const std::byte* twiddles = nullptr;
};

/// At planning, because loading a kernel lazily can deadlock behind one that is waiting.
void load_kernels();

void launch(const Pointwise& work, Stream stream);

}  // namespace gridloom::kernels::cufft
