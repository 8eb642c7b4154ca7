#pragma once

#include <optional>

#include <gridloom/axes.hpp>
#include <gridloom/layout.hpp>
#include <gridloom/options.hpp>
#include <gridloom/workspace.hpp>

namespace gridloom {

/// The forward transform along one axis. The cosine and sine transforms are SciPy's and FFTW's, and
/// `backward` applies their inverses. A GPU has types 2 and 3.
enum class Basis { fourier, dct1, dct2, dct3, dct4, dst1, dst2, dst3, dst4 };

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

/// How transforms and exchanges are put together.
enum class FftStrategy {
  automatic,
  /// Transforms reach into their peers' memory wherever it is mapped, or on a GPU's pencils are
  /// exchanged whole. They are staged elsewhere.
  fused,
  /// Each slice is transformed into a buffer, and exchanged while the next is transformed.
  staged,
};

struct FftOptions {
  /// The axes to transform. The default is all of them.
  AxisList<int> axes{};
  /// By global axis. The default is Fourier.
  AxisList<Basis> bases{};
  /// The axis that a real transform halves. The default is the fastest Fourier axis in memory.
  std::optional<int> real_axis{};
  Scaling scaling = Scaling::backward;

  // The spectrum stays wherever the last transform leaves it, unless one of these three is given.

  /// False splits the spectrum among the ranks as the field is split.
  bool transposed = true;
  /// Keeps this axis of the spectrum whole on each rank.
  std::optional<int> whole_axis{};
  /// The spectrum's very layout, with the real axis halved.
  std::optional<Layout> spectrum{};

  /// The spectrum's order, halo and padding, unless `spectrum` is given. Without an order, it is
  /// the library's choice.
  LayoutOptions storage{};

  /// False lets a call overwrite its input, which can save a GPU a copy.
  bool preserve_input = true;
  /// Gives the same bits in every run, by not timing FFTW's algorithms. It is often slower.
  bool reproducible = false;
  FftStrategy strategy = FftStrategy::automatic;
  /// Takes the place of the context's workspace.
  std::optional<Workspace> workspace{};
};

}  // namespace gridloom
