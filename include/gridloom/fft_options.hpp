#pragma once

#include <optional>

#include <gridloom/axes.hpp>
#include <gridloom/fft_kinds.hpp>
#include <gridloom/layout.hpp>
#include <gridloom/options.hpp>
#include <gridloom/workspace.hpp>

namespace gridloom {

struct FftOptions {
  /// The axes to transform. The default is all of them.
  AxisList<int> axes{};
  /// By global axis. The default is Fourier.
  AxisList<Basis> bases{};
  /// By global axis, the cells of the grid whose spectrum this is, from 1 to the field's extent,
  /// which is the default. `forward` drops the other modes, and `backward` takes them as 0. So it
  /// is with the Nyquist mode of an even number below the extent. Cosines and sines keep their
  /// first modes.
  Extents modes{};
  /// The axis that a real transform halves, or `automatic_axis`. The default is the fastest Fourier
  /// axis in memory.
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

  /// False lets a call overwrite its input. None has a use for that at present.
  bool preserve_input = true;
  /// On the host, gives the same bits for every rank count, process grid, route and thread count.
  /// It fixes the order of the axes, which can cost an exchange.
  bool reproducible = false;
  FftStrategy strategy = FftStrategy::automatic;
  /// Takes the place of the context's workspace.
  std::optional<Workspace> workspace{};
  /// How many fields of one call share their signals and messages, from 1 to 16. The workspace and
  /// the slices grow with it.
  int fields = 1;
};

}  // namespace gridloom
