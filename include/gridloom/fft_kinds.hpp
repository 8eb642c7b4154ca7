// The choices of an FFT that are plain values.
#pragma once

#include <limits>
#include <optional>

namespace gridloom {

/// The forward transform along one axis. The cosine and sine transforms are SciPy's and FFTW's, and
/// `backward` applies their inverses.
enum class Basis { fourier, dct1, dct2, dct3, dct4, dst1, dst2, dst3, dst4 };

/// As a real axis: whichever needs the fewest exchanges.
inline constexpr int automatic_axis = std::numeric_limits<int>::min();

/// Which direction divides by N, the product of the transformed axes' logical lengths: n for
/// Fourier, 2(n - 1) for dct1, 2(n + 1) for dst1, and 2n for the rest.
enum class Scaling {
  backward,
  forward,
  symmetric,  ///< Both divide by the root of N.
  none,
  /// As `symmetric`, with the end points of cosine and sine transforms weighted so that the
  /// transform keeps the sum of squares. It is SciPy's `norm="ortho"`.
  orthonormal,
};

/// What the wavenumber is at mode n / 2 of a Fourier axis of even length n.
enum class Nyquist {
  keep,
  zero,  ///< As an odd derivative needs, to keep a real field real.
};

struct WavenumberOptions {
  /// Of the domain along the axis. With it, wavenumbers are in radians per unit length.
  std::optional<double> length{};
  Nyquist nyquist = Nyquist::keep;
};

/// How transforms and exchanges are put together.
enum class FftStrategy {
  automatic,
  /// Each tile goes from the cache to its owners, or into their messages.
  fused,
  /// Each slice is transformed into a buffer, and exchanged while the next is transformed.
  staged,
};

namespace detail {

/// The element types of an FFT.
struct FftTypes {
  int real_bytes = 0;
  bool is_field_complex = false;
  bool is_spectrum_complex = false;
};

}  // namespace detail
}  // namespace gridloom
