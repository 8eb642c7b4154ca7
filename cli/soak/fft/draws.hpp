#pragma once

#include <gridloom/fft.hpp>

#include "support/dice.hpp"

namespace gridloom::testing {

/// The arguments of an `FftTrial`.
struct FftCase {
  Layout layout;
  detail::FftTypes types;
  FftOptions options;
  Storage storage;
  Extents modes;  ///< The extents that the spectrum must have.
};

/// Collective. An FFT that the context's kind of memory supports. It is small, or else has about
/// so many `cells`.
FftCase draw_fft(Dice& dice, const Context& context, std::int64_t cells = 0);

}  // namespace gridloom::testing
