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

/// Collective. A small FFT that the context's kind of memory supports.
FftCase draw_fft(Dice& dice, const Context& context);

}  // namespace gridloom::testing
